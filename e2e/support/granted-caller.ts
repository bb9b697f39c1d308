import type { Caller } from '@/lib/access/caller';
import { scopeOf } from '@/lib/access/permissions/cluster-access';
import { Revision } from '@/lib/async/changes';

/** By kind and then by cluster: `all`, or the namespaces that may be listed. */
export type GrantTable = Record<string, Record<string, 'all' | string[] | undefined>>;

let callers = 0;

/** A user whose permissions are read from a table, without access reviews. */
export function callerWith(
  clusters: string[],
  table: GrantTable,
): Caller & { grant(next: GrantTable): void } {
  const changes = new Revision();
  const id = `user-${callers++}`;
  const accessIn = (kind: string, cluster: string) => {
    const grant = table[kind]?.[cluster];
    return { grant: Array.isArray(grant) ? new Set(grant) : grant };
  };
  return {
    id,
    isAdmin: false,
    permissions: {
      key: id,
      changes,
      of: (kind) =>
        scopeOf(new Map(clusters.map((name) => [name, accessIn(kind, name)])), clusters.length, ''),
      whenDecided: async (read) => read(),
      check: async () => ({ isAllowed: false }),
    },
    grant(next) {
      table = next;
      changes.raise();
    },
  };
}
