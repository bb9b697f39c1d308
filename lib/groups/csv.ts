import { isAccountedFor } from '@/lib/api/coverage';
import type { Groups, GroupsRequest } from '@/lib/api/features/groups';
import { type Cell, HEALTH_STATUSES } from '@/lib/api/window';
import { listSome } from '@/lib/clusters/status';
import { BYTE_ORDER_MARK, csvLine } from '@/lib/formats/csv';
import type { CsvExport } from '@/lib/operations/operation';

/** What the page's notices would say, or '' if the groups are whole. */
function noteOf({ coverage, rest, unknown }: Groups): string {
  const lacking = coverage.clusters.filter(
    ({ state }) => !isAccountedFor(state) || state === 'paused',
  );
  return [
    lacking.length > 0 &&
      listSome(
        lacking.map(({ name, state }) => `${name} is ${state}`),
        20,
      ),
    rest.groups > 0 && `${rest.groups} smaller groups with ${rest.count} objects are left out`,
    unknown > 0 && `${unknown} objects are in no group`,
  ]
    .filter(Boolean)
    .join('; ');
}

export function groupsFile(answer: Groups, { sum: keys }: GroupsRequest): CsvExport {
  const { kind, by, sum, groups } = answer;
  const note = noteOf(answer);
  const statuses = HEALTH_STATUSES.filter((status) => groups.some(({ health }) => health[status]));
  const titles = [
    ...by.map(({ title }) => title),
    'Count',
    ...sum.map(({ title, unit }) => (unit && unit !== 'percent' ? `${title} (${unit})` : title)),
    ...statuses,
    ...(note ? [`Incomplete: ${note}`] : []),
  ];
  const lines = groups.map(({ values, count, sums, health }): Cell[] => [
    ...values,
    count,
    ...keys.map((key) => sums[key] ?? null),
    ...statuses.map((status) => health[status] ?? 0),
    ...(note ? [null] : []),
  ]);
  async function* chunks(): AsyncGenerator<string> {
    yield BYTE_ORDER_MARK + [titles, ...lines].map(csvLine).join('');
  }
  return {
    fileName: `${kind}-groups${note && '-incomplete'}.csv`,
    isComplete: !note,
    chunks: chunks(),
  };
}
