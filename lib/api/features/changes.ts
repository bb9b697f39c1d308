import * as z from 'zod';
import type { Coverage } from '@/lib/api/coverage';
import { LIMITS } from '@/lib/api/limits';
import { count, list, queryText, queryWords } from '@/lib/api/parameters';
import { parseDuration } from '@/lib/kube/values/duration';

export const CHANGE_TYPES = ['created', 'updated', 'deleted', 'health', 'warning'] as const;

export type ChangeType = (typeof CHANGE_TYPES)[number];

/** The instant that `2026-03-01T02:00:00Z` names, or that was `15m` ago. NaN for any other text. */
export function instantOf(text: string, now: number): number {
  if (/^\d{4}-\d\d-\d\dT/i.test(text)) return Date.parse(text.replace(' ', '+').toUpperCase());
  return now - (parseDuration(text) ?? NaN);
}

const moment = z
  .string()
  .refine(
    (text) => text === '' || !Number.isNaN(instantOf(text, 0)),
    'must be an RFC 3339 time, or a duration such as 15m for so long ago',
  )
  .default('');

export const changesRequest = z.object({
  kind: queryText,
  cluster: list,
  namespace: list,
  name: queryText,
  /** `Kind/name`: that object, and all that is made from it. */
  workload: queryText,
  /** Words, each of which must be part of the name, the kind or the manager. */
  text: queryWords,
  type: list.pipe(
    z.array(z.enum(CHANGE_TYPES, { error: `must be one of ${CHANGE_TYPES.join(', ')}` })),
  ),
  /** False leaves out what happens to objects that a workload makes, but for their warnings. */
  owned: z.union([z.boolean(), z.stringbool()], { error: 'must be true or false' }).default(true),
  since: moment,
  until: moment,
  offset: count.default(0),
  limit: count.max(LIMITS.windowRows, 'is over the limit of 1,000 rows in a window').default(100),
});

export const changedObjectRequest = z.object({ id: count });

export type ChangesRequest = z.output<typeof changesRequest>;

/** A side that lacks the field is null. An integer beyond 2^53 is its digits, as text. */
export interface FieldChange {
  path: string;
  before: unknown;
  after: unknown;
}

export interface Change {
  id: number;
  /** When it was seen. For repeats, this is the time of the last. */
  at: string;
  firstAt: string;
  /** How many times it happened from `firstAt` to `at`. */
  count: number;
  cluster: string;
  /** The kind's id. For a warning, that of the object it is about. */
  kind: string;
  namespace: string;
  name: string;
  uid: string;
  workload: string | null;
  type: ChangeType;
  /** The field manager that made it, or the source of a warning, where that can be told. */
  manager: string | null;
  fields: FieldChange[];
  /** Fields beyond those that are kept. */
  moreFields: number;
  /** It was found by a list, so it happened at some time while no watch ran. */
  late: boolean;
  /** `/api/changes/object` has the object as it last was. */
  hasObject: boolean;
}

/** The cause of a gap that closes by itself, with nothing lost. */
export const WAITING = 'the latest changes are still waiting to be recorded';

/** A period for which history may lack changes. */
export interface Gap {
  clusters: string[];
  /** The kinds that it is about. Without them, it is about all that were asked for. */
  kinds?: string[];
  from: string;
  /** Null while it lasts. */
  to: string | null;
  cause: string;
}

export interface Histogram {
  from: string;
  stepMs: number;
  /** For each step, the entries of each type, whichever types were asked for. */
  bars: Partial<Record<ChangeType, number>>[];
}

export interface HistoryStatus {
  state: 'recording' | 'paused' | 'off';
  message: string;
}

export interface ChangeList {
  /** Newest first. */
  items: Change[];
  total: number;
  histogram: Histogram;
  gaps: Gap[];
  history: HistoryStatus;
  coverage: Coverage;
}
