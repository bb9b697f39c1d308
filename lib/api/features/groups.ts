import * as z from 'zod';
import type { Coverage } from '@/lib/api/coverage';
import { LIMITS } from '@/lib/api/limits';
import { keys, queryText, wait } from '@/lib/api/parameters';
import { selection } from '@/lib/api/requests';
import type { Column, HealthStatus } from '@/lib/api/window';

export const groupsRequest = selection.extend({
  /** The keys to group by. Without any, all matching objects are one group. */
  by: keys(LIMITS.groupKeys),
  /** The keys to add up in each group. */
  sum: keys(LIMITS.sumKeys),
  /** One of `sum`, whose largest groups then come first. Otherwise they go by their count. */
  largest: queryText,
  wait: wait.default(0),
});

export type GroupsRequest = z.output<typeof groupsRequest>;

/** An object with several values of a key, such as two images, counts in the group of each. */
export interface Group {
  /** One for each of `by`. Null stands for no value. */
  values: (string | null)[];
  count: number;
  /** By key, in cores and bytes. A key is left out if no object of the group has a sample of it, or has been read for it. */
  sums: Record<string, number>;
  /** By key of `sums`: how many of the objects have no value, where any has none. */
  missing: Record<string, number>;
  health: Partial<Record<HealthStatus, number>>;
}

export interface Groups {
  kind: string;
  /** The columns of the request's keys, in its order. */
  by: Column[];
  sum: Column[];
  /** Largest first. */
  groups: Group[];
  /** How many objects match. */
  total: number;
  /** How many of them are in no group, because their value of a key is not known. `coverage` says why. */
  unknown: number;
  /** The groups beyond the limit, and the sum of their counts. */
  rest: { groups: number; count: number };
  coverage: Coverage;
}
