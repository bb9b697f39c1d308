import * as z from 'zod';
import type { ShardCoverage } from '@/lib/api/coverage';
import { LIMITS } from '@/lib/api/limits';
import { count, list, queryWords } from '@/lib/api/parameters';
import { AUDIT_TYPES } from '@/lib/api/values/audit';

export const auditRequest = z.object({
  cluster: list,
  namespace: list,
  type: z.enum(AUDIT_TYPES, { error: 'must be write or reveal' }).optional(),
  /** Words, each of which must be part of some field. */
  text: queryWords,
  offset: count.default(0),
  limit: count.max(LIMITS.windowRows, 'is over the limit of 1,000 rows in a window').default(100),
});

export type AuditRequest = z.output<typeof auditRequest>;

export interface AuditEntry {
  id: number;
  at: string;
  user: string;
  /** `api` is the dashboard's own routes; `k8s` is the Kubernetes API that kubectl uses. */
  via: 'api' | 'k8s';
  /** An action's type, a Kubernetes verb, `save`, `import` or `reveal`. */
  action: string;
  /** Empty for Fleetglass's own rules and registries. */
  cluster: string;
  kind: string;
  namespace: string;
  /** Empty for a whole collection. */
  name: string;
  /** What was asked for. It never holds a value from an object's content. */
  detail: string;
  outcome: 'done' | 'failed' | 'unknown';
  message: string;
}

export interface AuditLog {
  /** Newest first. */
  items: AuditEntry[];
  total: number;
  /** Each replica keeps the entries of what was done through it. */
  shards?: ShardCoverage[];
}
