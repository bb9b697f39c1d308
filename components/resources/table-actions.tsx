import { Download, Pause, Play } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import { download } from '@/components/data/download';
import { useHotkeys } from '@/components/hooks/use-hotkeys';
import { useOfferCommands } from '@/components/palette/page-commands';
import { cellOf } from '@/components/table/columns';
import { Button } from '@/components/ui/button';
import { DownloadLink } from '@/components/ui/download-link';
import { countOf } from '@/components/ui/format';
import type { Column, RowWindow } from '@/lib/api/window';

interface Props {
  paused: boolean;
  onTogglePause: () => void;
  /** Null while there is no answer to export. */
  exportUrl: string | null;
  /** The rows of a paused table. The server no longer has them, so the browser writes the CSV. */
  pausedRows: PausedRows | undefined;
}

interface PausedRows {
  window: RowWindow;
  columns: Column[];
}

/** The file's name says so if these are only some of the rows. */
async function exportPausedRows({
  window: { kind, rows, offset, total, coverage },
  columns,
}: PausedRows): Promise<void> {
  // Few visits need the CSV library, so the page loads without it.
  const { BYTE_ORDER_MARK, csvLine, stateColumnOf } = await import('@/lib/formats/csv');
  const last = stateColumnOf(coverage);
  const states = new Map(last?.states);
  const titles = [...columns.map(({ title }) => title), ...(last ? [last.title] : [])];
  const lines = rows.map((row) =>
    csvLine([
      ...columns.map(({ id }) => cellOf(row, id)),
      ...(last ? [states.get(row.cluster) ?? null] : []),
    ]),
  );
  const range =
    rows.length < total ? `-rows-${offset + 1}-to-${offset + rows.length}-of-${total}` : '';
  const fileName = `${kind}-paused${range}${last ? '-incomplete' : ''}.csv`;
  download(fileName, 'text/csv', [BYTE_ORDER_MARK, csvLine(titles), ...lines]);
}

export function TableActions({ paused, onTogglePause, exportUrl, pausedRows }: Props): ReactNode {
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
        <span className="@max-2xl:sr-only">{verb}</span>
      </Button>
      <DownloadLink
        ref={exportLink}
        href={exportUrl ?? undefined}
        title={
          pausedRows
            ? `Export the ${countOf(pausedRows.window.rows.length, 'paused row')} as CSV`
            : 'Export every matching row as CSV'
        }
        onClick={(event) => {
          if (!pausedRows) return;
          event.preventDefault();
          void exportPausedRows(pausedRows);
        }}
        variant="ghost"
      >
        <Download />
        <span className="@max-2xl:sr-only">Export</span>
      </DownloadLink>
    </>
  );
}
