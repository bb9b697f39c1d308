import { linesOfObjects } from '@/components/fleet/key-coverage';
import { type Coverage, isCurrent } from '@/lib/api/coverage';
import type { Row, RowWindow } from '@/lib/api/window';
import type { ObjectIdentity } from '@/lib/kube/reference';

/** Why a cluster's rows are not live, and since when. */
export interface Staleness {
  state: string;
  since: string;
}

export function rowKey({ cluster, namespace, name }: ObjectIdentity): string {
  return JSON.stringify([cluster, namespace, name]);
}

export function rowAt({ rows, offset }: RowWindow, index: number): Row | undefined {
  return rows[index - offset];
}

/** `lostAt` is when the page itself stopped being live, or ''. The older of two ages counts. */
export function stalenessByCluster(coverage: Coverage, lostAt: string): Map<string, Staleness> {
  const found = new Map<string, Staleness>();
  // A cluster that only waits for a key's values has current rows.
  const lines = new Set(linesOfObjects(coverage));
  for (const cluster of coverage.clusters) {
    if (!isCurrent(cluster.state) && lines.has(cluster)) found.set(cluster.name, cluster);
    else if (lostAt) found.set(cluster.name, { state: 'stale', since: lostAt });
  }
  return found;
}
