import { download } from '@/components/data/download';
import { urlOf } from '@/components/data/http';
import { awaitedKeys, subjectOf } from '@/components/fleet/key-coverage';
import type { Grouping, LiveGroups } from '@/components/groups/use-groups';
import { cellOf } from '@/components/table/columns';
import { countOf } from '@/components/ui/format';
import type { Coverage } from '@/lib/api/coverage';
import type { Column, RowWindow } from '@/lib/api/window';
import type { ResourceView } from './use-resource-view';

export interface TableExport {
  title: string;
  /** Undefined while there is no answer to export. */
  url?: string;
  /** Writes the file in the browser instead, where the server cannot: it has no paused rows, and no pivots. */
  write?: () => Promise<void>;
}

/** The file's name says so if these are only some of the rows. */
async function exportPausedRows(
  { kind, rows, offset, total, coverage }: RowWindow,
  columns: Column[],
): Promise<void> {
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

/** An empty cell in a file would pass for a missing value, so nothing is exported while values are read. */
function notYet(coverage: Coverage): TableExport | undefined {
  const reading = awaitedKeys(coverage).find(({ reason }) => reason === 'ReadingField');
  return reading && { title: `Export is possible once ${subjectOf(reading)} has been read` };
}

const NO_ANSWER: TableExport = { title: 'There is nothing to export' };

export function rowsExport(
  { request, window, failure }: ResourceView,
  columns: Column[],
  paused: boolean,
): TableExport {
  if (!window || failure) return NO_ANSWER;
  const url = urlOf('/api/export', { ...request, columns: columns.map(({ id }) => id).join(',') });
  return (
    notYet(window.coverage) ??
    (paused
      ? {
          url,
          title: `Export the ${countOf(window.rows.length, 'paused row')} as CSV`,
          write: () => exportPausedRows(window, columns),
        }
      : { url, title: 'Export every matching row as CSV' })
  );
}

export function groupsExport(
  { request, value, failure }: LiveGroups,
  grouping: Grouping,
  paused: boolean,
): TableExport {
  if (!value || failure) return NO_ANSWER;
  const isPivot = grouping.layout === 'pivot';
  const write = async () => {
    const { groupsCsv } = await import('@/components/groups/csv');
    const { fileName, text } = groupsCsv(value, grouping);
    download(paused ? fileName.replace(/\.csv$/, '-paused.csv') : fileName, 'text/csv', [text]);
  };
  return (
    notYet(value.coverage) ?? {
      url: urlOf('/api/groups/export', request),
      title: `Export the ${isPivot ? 'pivot' : 'groups'} as CSV`,
      ...((paused || isPivot) && { write }),
    }
  );
}
