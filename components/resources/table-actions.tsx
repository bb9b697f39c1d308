import { Download, Pause, Play } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import { useHotkeys } from '@/components/hooks/use-hotkeys';
import { useOfferCommands } from '@/components/palette/page-commands';
import { Button } from '@/components/ui/button';
import { DownloadLink } from '@/components/ui/download-link';
import type { TableExport } from './table-export';

interface Props {
  paused: boolean;
  onTogglePause: () => void;
  exported: TableExport;
}

export function TableActions({ paused, onTogglePause, exported }: Props): ReactNode {
  const exportLink = useRef<HTMLAnchorElement>(null);
  const [Icon, verb] = paused ? [Play, 'Resume'] : [Pause, 'Pause'];

  useHotkeys({ pause: onTogglePause });
  useOfferCommands([
    { id: 'pause', title: `${verb} the table`, icon: Icon, shortcut: 'p', run: onTogglePause },
    {
      id: 'export',
      title: 'Export as CSV',
      icon: Download,
      run: () => exportLink.current?.click(),
    },
  ]);

  return (
    <>
      <Button variant="ghost" title={`${verb} the table (p)`} onClick={onTogglePause}>
        <Icon />
        <span className="@max-4xl:sr-only">{verb}</span>
      </Button>
      <DownloadLink
        ref={exportLink}
        href={exported.url}
        title={exported.title}
        onClick={(event) => {
          if (!exported.write) return;
          event.preventDefault();
          void exported.write();
        }}
        variant="ghost"
      >
        <Download />
        <span className="@max-4xl:sr-only">Export</span>
      </DownloadLink>
    </>
  );
}
