import type { Groups } from '@/lib/api/features/groups';
import type { Cell } from '@/lib/api/window';
import { fileOf, type GroupsFile, groupsFile, titleWithUnit } from '@/lib/formats/groups-csv';
import { measureOf, pivotOf } from './pivot';
import type { Grouping } from './use-groups';

function pivotLines(answer: Groups, measure: string): Cell[][] {
  const { keys, columns, rows } = pivotOf(answer);
  const summed = answer.sum.find(({ id }) => id === measure);
  const headingOf = (value: string | null) =>
    `${value ?? '(none)'}${summed ? `: ${titleWithUnit(summed)}` : ''}`;
  const titles = [...keys.map(({ title }) => title), ...columns.map(headingOf)];
  const lines = rows.map(({ values, cells }) => [
    ...values,
    ...columns.map((value) => {
      const group = cells.get(value);
      return (group && measureOf(group, measure)) ?? null;
    }),
  ]);
  return [titles, ...lines];
}

/** The groups as they are shown, for a pivot or a paused table. */
export function groupsCsv(
  answer: Groups,
  { layout, largest }: Pick<Grouping, 'layout' | 'largest'>,
): GroupsFile {
  const isPivot = layout === 'pivot' && answer.by.length > 1;
  return isPivot ? fileOf(answer, 'pivot', pivotLines(answer, largest)) : groupsFile(answer);
}
