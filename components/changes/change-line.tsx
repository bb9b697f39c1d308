import clsx from 'clsx';
import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { ClusterName } from '@/components/fleet/cluster-name';
import { useKinds } from '@/components/fleet/kinds';
import { formatClock, shortNamespace } from '@/components/ui/format';
import type { LineProps } from '@/components/ui/virtual-lines';
import type { Change } from '@/lib/api/features/changes';
import { ChangeDetails } from './change-details';
import { ChangeSummary } from './change-summary';
import { CHANGE_LOOKS } from './looks';

interface Props {
  change: Change;
  line: LineProps;
  /** Older, similar entries that are collapsed into this line. */
  alike: Change[];
  isNarrow: boolean | undefined;
  open: boolean;
  onToggle: () => void;
}

export function ChangeLine({ change, line, alike, isNarrow, open, onToggle }: Props): ReactNode {
  const { at, type, cluster, namespace, name, manager, count } = change;
  const { icon: Icon, title, text } = CHANGE_LOOKS[type];
  const kind = useKinds().find(({ id }) => id === change.kind)?.kind ?? change.kind;
  return (
    <li {...line}>
      <button
        type="button"
        aria-expanded={open}
        onClick={onToggle}
        className="flex min-h-8 w-full items-center gap-x-3 py-1 pr-4 pl-3 text-left hover:bg-hover @max-3xl:flex-wrap"
      >
        <span className="flex shrink-0 items-center gap-1.5 text-muted tabular-nums">
          <ChevronRight className={clsx('text-faint', open && 'rotate-90')} />
          <time dateTime={at} title={at}>
            {formatClock(at)}
          </time>
        </span>
        <span className={clsx('flex w-20 shrink-0 items-center gap-1.5', text)}>
          <Icon />
          {title}
        </span>
        {!isNarrow && <ClusterName name={cluster} className="w-32 shrink-0" />}
        <span
          title={`${kind} ${namespace && `${namespace}/`}${name}`}
          className="w-[24%] shrink-0 truncate @max-3xl:w-0 @max-3xl:min-w-32 @max-3xl:flex-1"
        >
          <span className="text-xs text-faint">{kind} </span>
          {namespace && !isNarrow && (
            <span className="text-muted">{shortNamespace(namespace)}/</span>
          )}
          {name}
        </span>
        <span className="min-w-0 flex-1 truncate empty:@max-3xl:hidden @max-3xl:order-last @max-3xl:basis-full @max-3xl:pl-5">
          <ChangeSummary change={change} />
        </span>
        {alike.length > 0 && (
          <span className="shrink-0 text-xs text-accent">+{alike.length} similar</span>
        )}
        {count > 1 && (
          <span className="shrink-0 rounded border px-1 text-xs text-muted tabular-nums">
            ×{count}
          </span>
        )}
        <span
          title={manager ?? ''}
          className="w-36 shrink-0 truncate text-right text-xs text-muted @max-3xl:hidden"
        >
          {manager}
        </span>
      </button>
      {open && <ChangeDetails change={change} />}
      {open && alike.length > 0 && <AlikeList alike={alike} />}
    </li>
  );
}

function AlikeList({ alike }: { alike: Change[] }) {
  return (
    <ul aria-label="Similar changes" className="space-y-1 pr-4 pb-2 pl-9 text-xs text-muted">
      {alike.map((change) => (
        <li key={change.id} className="flex gap-3">
          <time dateTime={change.at} className="tabular-nums">
            {formatClock(change.at)}
          </time>
          <ClusterName name={change.cluster} className="w-32 shrink-0" />
          <span className="shrink-0 text-ink">{change.name}</span>
          <span className="min-w-0 truncate">
            <ChangeSummary change={change} />
          </span>
        </li>
      ))}
    </ul>
  );
}
