import { isAccountedFor } from '@/lib/api/coverage';
import type { Groups } from '@/lib/api/features/groups';
import { type Cell, type Column, HEALTH_STATUSES } from '@/lib/api/window';
import { BYTE_ORDER_MARK, csvLine } from './csv';

export interface GroupsFile {
  fileName: string;
  isComplete: boolean;
  text: string;
}

/** What the page's notices would say, or '' if the groups are whole. */
function noteOf({ coverage, rest, unknown }: Groups): string {
  const lacking = coverage.clusters.filter(
    ({ state }) => !isAccountedFor(state) || state === 'paused',
  );
  return [
    ...lacking.map(
      ({ name, state, message }) =>
        `${name} is ${state}${state === 'partial' ? ` (${message})` : ''}`,
    ),
    !coverage.complete && lacking.length === 0 && 'some values are missing or old',
    rest.groups > 0 && `${rest.groups} smaller groups with ${rest.count} objects are left out`,
    unknown > 0 && `${unknown} objects are in no group`,
  ]
    .filter(Boolean)
    .join('; ');
}

/** Lines that were made from these groups. The name and a last heading say if anything is left out. */
export function fileOf(
  answer: Groups,
  name: string,
  [titles = [], ...lines]: Cell[][],
): GroupsFile {
  const note = noteOf(answer);
  const all = note
    ? [[...titles, `Incomplete: ${note}`], ...lines.map((line) => [...line, null])]
    : [titles, ...lines];
  return {
    fileName: `${answer.kind}-${name}${note && '-incomplete'}.csv`,
    isComplete: !note,
    text: BYTE_ORDER_MARK + all.map(csvLine).join(''),
  };
}

export function titleWithUnit({ title, unit }: Column): string {
  return unit && unit !== 'percent' ? `${title} (${unit})` : title;
}

/** One line for each group. `keys` are those of the sums, as the request spelt them. */
export function groupsFile(answer: Groups, keys = answer.sum.map(({ id }) => id)): GroupsFile {
  const { by, sum, groups } = answer;
  const statuses = HEALTH_STATUSES.filter((status) => groups.some(({ health }) => health[status]));
  const partial = [...keys.keys()].filter((at) => groups.some(({ missing }) => missing[keys[at]!]));
  const titles = [
    ...by.map(({ title }) => title),
    'Count',
    ...sum.map(titleWithUnit),
    ...partial.map((at) => `Without ${sum[at]!.title}`),
    ...statuses,
  ];
  const lines = groups.map(({ values, count, sums, missing, health }) => [
    ...values,
    count,
    ...keys.map((key) => (missing[key] === count ? null : (sums[key] ?? null))),
    ...partial.map((at) => missing[keys[at]!] ?? 0),
    ...statuses.map((status) => health[status] ?? 0),
  ]);
  return fileOf(answer, 'groups', [titles, ...lines]);
}
