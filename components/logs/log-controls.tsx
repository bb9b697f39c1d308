import { Download, History, Radio, WrapText } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import { useHotkeys } from '@/components/hooks/use-hotkeys';
import { Button, IconButton } from '@/components/ui/button';
import { formatCount } from '@/components/ui/format';
import { FilterInput } from '@/components/ui/inputs/filter-input';
import { LOG_LIMITS } from '@/lib/api/values/logs';
import type { ChangeLogView, LogView } from './use-log-view';

const TAILS = [50, 200, 1000, LOG_LIMITS.tailLines];

interface Props {
  view: LogView;
  change: ChangeLogView;
  containers: string[];
  isPage: boolean;
  onDownload: (() => void) | undefined;
  children: ReactNode;
}

export function LogControls(props: Props): ReactNode {
  const { view, change, containers, isPage, onDownload, children } = props;
  const { container, previous, follow, wrap, tail } = view;
  const input = useRef<HTMLInputElement>(null);
  useHotkeys(isPage ? { filter: () => input.current?.focus() } : {});
  const names = [...new Set([...containers, container])].filter(Boolean);
  return (
    <div className="flex shrink-0 flex-wrap items-center gap-1.5 border-b px-4 py-2">
      <div className="flex min-w-0 grow basis-80 gap-1.5">
        <FilterInput
          ref={input}
          label="Filter lines"
          title={'Words or "a phrase" that must all occur; -word for one that must not'}
          value={view.filter}
          onChange={(filter) => change({ filter })}
          className="min-w-0 flex-1"
        />
        <select
          aria-label="Container"
          value={container}
          onChange={(event) => change({ container: event.target.value })}
          className="field w-36"
        >
          <option value="">All containers</option>
          {names.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      </div>
      <div className="flex gap-1.5">
        <Button
          aria-pressed={follow && !previous}
          onClick={() => change({ follow: previous || !follow, previous: false })}
        >
          <Radio />
          Follow
        </Button>
        <Button
          aria-pressed={previous}
          title="The run before each container's last restart"
          onClick={() => change({ previous: !previous })}
        >
          <History />
          Previous
        </Button>
        <select
          aria-label="Lines to start each container with"
          value={tail}
          onChange={(event) => change({ tail: Number(event.target.value) })}
          className="field"
        >
          {[...new Set([...TAILS, tail])].map((count) => (
            <option key={count} value={count}>
              Last {formatCount(count)}
            </option>
          ))}
        </select>
      </div>
      <div className="ml-auto flex">
        <IconButton
          icon={WrapText}
          label="Wrap lines"
          aria-pressed={wrap}
          onClick={() => change({ wrap: !wrap })}
        />
        <IconButton icon={Download} label="Download" disabled={!onDownload} onClick={onDownload} />
        {children}
      </div>
    </div>
  );
}
