import { stateRank } from '@/components/fleet/cluster-state';
import { sortedColumn } from '@/components/table/sorting';
import type { Column } from '@/lib/api/window';
import type { Figures } from './totals';

interface CacheColumn extends Column {
  width?: string;
  /** The value to sort by. Ties are sorted by name. */
  rank?: (line: Figures) => number;
}

/** The numbers change with every report, so sorting by one would move rows under the pointer. */
export const DEFAULT_SORT = 'name';

export const COLUMNS: CacheColumn[] = [
  { id: 'name', title: 'Kind and cluster', type: 'string', width: 'w-[23%]' },
  { id: 'state', title: 'State', type: 'string', rank: ({ state }) => stateRank(state) },
  { id: 'objects', title: 'Objects', type: 'number', width: 'w-28', rank: (line) => line.objects },
  { id: 'bytes', title: 'Size', type: 'number', width: 'w-26', rank: (line) => line.bytes },
  {
    id: 'changes',
    title: 'Changes/s',
    type: 'number',
    width: 'w-30',
    rank: (line) => line.changesPerSecond,
  },
  {
    id: 'last-event',
    title: 'Last event',
    type: 'time',
    width: 'w-30',
    rank: ({ lastEventAt }) => (lastEventAt ? Date.parse(lastEventAt) : 0),
  },
  { id: 'relists', title: 'Relists', type: 'number', width: 'w-24', rank: (line) => line.relists },
];

export const SORTS = COLUMNS.flatMap(({ id }) => [id, `-${id}`]);

const NAMES = new Intl.Collator('en', { numeric: true });

export function sortLines<Line extends Figures>(
  lines: Line[],
  sort: string,
  nameOf: (line: Line) => string,
): Line[] {
  const rank = COLUMNS.find(({ id }) => id === sortedColumn(sort))?.rank;
  const sign = sort.startsWith('-') ? -1 : 1;
  return lines.toSorted((one, other) => {
    const difference = rank && rank(one) - rank(other);
    if (difference) return sign * difference;
    return (rank ? 1 : sign) * NAMES.compare(nameOf(one), nameOf(other));
  });
}
