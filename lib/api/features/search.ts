import * as z from 'zod';
import type { Coverage } from '@/lib/api/coverage';
import { LIMITS } from '@/lib/api/limits';
import { count, list, queryText } from '@/lib/api/parameters';
import type { Health } from '@/lib/api/window';

export const searchExportRequest = z.object({
  q: queryText,
  cluster: list,
  namespace: list,
  /** Label keys whose values each item is given, separated by commas. */
  labelColumns: queryText,
});

export const searchRequest = searchExportRequest.extend({
  offset: count.max(LIMITS.searchRows, 'is over the limit of 50,000 rows').default(0),
  limit: count.max(LIMITS.windowRows, 'is over the limit of 1,000 rows in a window').default(100),
});

export type SearchExportRequest = z.output<typeof searchExportRequest>;
export type SearchRequest = z.output<typeof searchRequest>;

export type MatchedField = 'name' | 'address' | 'uid' | 'node' | 'image' | 'label' | 'status';

export interface SearchItem {
  cluster: string;
  /** The kind's id. */
  kind: string;
  namespace: string;
  name: string;
  uid: string;
  health: Health | null;
  /** `Kind/name` of what made it. */
  workload: string | null;
  /** Where each of the query's words was found. */
  matches: { field: MatchedField; value: string }[];
  /** Those of `labelColumns`. */
  labels: Record<string, string | null>;
}

export interface SearchAnswer {
  /** Best match first. */
  items: SearchItem[];
  total: number;
  /** The matches of each kind that has any. */
  kinds: Record<string, number>;
  /** The kinds that were searched, which are those in the cache. */
  searched: string[];
  /** In a stream, why a term that matches nothing may be mistyped. A single request is refused instead. */
  hint?: string;
  coverage: Coverage;
}
