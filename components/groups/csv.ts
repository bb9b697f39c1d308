import { isAccountedFor } from '@/lib/api/coverage';
import type { Groups } from '@/lib/api/features/groups';
import type { Cell } from '@/lib/api/window';
import { BYTE_ORDER_MARK, csvLine } from '@/lib/formats/csv';
import { measureOf, pivotOf } from './pivot';
import type { Grouping } from './use-groups';

function listLines({ by, sum, groups }: Groups): Cell[][] {
  const titles = [...by.map(({ title }) => title), 'Count', ...sum.map(({ title }) => title)];
  const lines = groups.map((group) => [
    ...group.values,
    group.count,
    ...sum.map(({ id }) => measureOf(group, id) ?? null),
  ]);
  return [titles, ...lines];
}

function pivotLines(answer: Groups, measure: string): Cell[][] {
  const { keys, columns, rows } = pivotOf(answer);
  const titles = [...keys.map(({ title }) => title), ...columns.map((value) => value ?? '(none)')];
  const lines = rows.map(({ values, cells }) => [
    ...values,
    ...columns.map((value) => {
      const group = cells.get(value);
      return (group && measureOf(group, measure)) ?? null;
    }),
  ]);
  return [titles, ...lines];
}

/** The groups as they are shown, for a pivot or a paused table. The name says if any are left out. */
export function groupsCsv(
  answer: Groups,
  { layout, largest }: Pick<Grouping, 'layout' | 'largest'>,
): { fileName: string; parts: string[] } {
  const { kind, by, coverage, rest, unknown } = answer;
  const isPivot = layout === 'pivot' && by.length > 1;
  const lines = isPivot ? pivotLines(answer, largest) : listLines(answer);
  const isWhole =
    coverage.complete &&
    coverage.clusters.every(({ state }) => isAccountedFor(state) && state !== 'paused') &&
    rest.groups + unknown === 0;
  return {
    fileName: `${kind}-${isPivot ? 'pivot' : 'groups'}${isWhole ? '' : '-incomplete'}.csv`,
    parts: [BYTE_ORDER_MARK, ...lines.map(csvLine)],
  };
}
