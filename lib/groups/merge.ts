import type { Group, Groups, GroupsRequest } from '@/lib/api/features/groups';
import { LIMITS } from '@/lib/api/limits';
import { HEALTH_STATUSES } from '@/lib/api/window';
import { isWhole } from '@/lib/kube/share';
import { groupBy, sumOf } from '@/lib/scatter/aggregate';
import type { ShardResults } from '@/lib/scatter/shard-results';
import { largestOf } from './largest';
import { type GroupPart, type GroupsPart, rounded, sizeBy } from './part';

function addUp(parts: GroupPart[]): GroupPart {
  const first = parts[0]!;
  if (parts.length === 1) return first;
  const health = HEALTH_STATUSES.map((status) => [
    status,
    sumOf(parts, (one) => one.health[status]),
  ]);
  return {
    values: first.values,
    count: sumOf(parts, ({ count }) => count),
    health: Object.fromEntries(health.filter(([, count]) => count)),
    totals: first.totals.map((_, at) => sumOf(parts, ({ totals }) => totals[at])),
    present: first.present.map((_, at) => sumOf(parts, ({ present }) => present[at])),
  };
}

function groupOf(
  { totals, present, ...group }: GroupPart,
  keys: string[],
  isOpen: boolean[],
): Group {
  const sums = keys.flatMap((key, at) =>
    isOpen[at] && !present[at] ? [] : [[key, rounded(totals[at]!)]],
  );
  const missing = keys.flatMap((key, at) =>
    present[at]! < group.count ? [[key, group.count - present[at]!]] : [],
  );
  return { ...group, sums: Object.fromEntries(sums), missing: Object.fromEntries(missing) };
}

function largestIn(all: GroupPart[], { sum, largest }: GroupsRequest): GroupPart[] {
  const ranked = sum.indexOf(largest);
  const sizes = all.map(({ count, totals, present }) =>
    sizeBy(count, totals[ranked], present[ranked]),
  );
  return largestOf(new Float64Array(sizes), LIMITS.groups, (group) => all[group]!.values).map(
    (group) => all[group]!,
  );
}

export function mergeGroups(results: ShardResults<GroupsPart>, request: GroupsRequest): Groups {
  const { own, parts } = results;
  const sent = parts.flatMap(({ groups }) => groups);
  const all =
    parts.length === 1 ? sent : groupBy(sent, ({ values }) => JSON.stringify(values)).map(addUp);
  const largest = isWhole(results.share) ? all : largestIn(all, request);
  const isOpen = request.sum.map((_, at) => parts.some((part) => part.isOpen[at]));
  const groups = largest.map((group) => groupOf(group, request.sum, isOpen));
  const countOf = (some: { count: number }[]): number => sumOf(some, ({ count }) => count);
  return {
    kind: own.kind,
    by: own.by,
    sum: own.sum,
    groups,
    total: sumOf(parts, ({ total }) => total),
    unknown: sumOf(parts, ({ unknown }) => unknown),
    rest: {
      groups: sumOf(parts, ({ rest }) => rest.groups) + all.length - groups.length,
      count: sumOf(parts, ({ rest }) => rest.count) + countOf(all) - countOf(groups),
    },
    coverage: results.cover(({ coverage }) => coverage),
  };
}
