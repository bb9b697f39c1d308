import type { Health } from '@/lib/api/window';
import type { CachedKind } from '@/lib/cache/cached-kind';
import { isHealthPending } from '@/lib/interpreter/evaluation/fields';
import { apiVersionOf } from '@/lib/kube/reference';
import { isSecretKind } from '@/lib/kube/secrets/secret';
import { healthOfRow } from '@/lib/query/view-column';
import type { LogEntry } from '@/lib/storage/event-log';
import type { StoredRow } from '@/lib/storage/row';
import type { ChangeDetails, DetectedChange } from './protocol';

/** The most rows whose earlier health is remembered while they wait for a slow rule. */
const MOST_PENDING = 20_000;

/** Creation times have whole seconds. */
const ROUNDING_MS = 1000;

/** Picks from one kind's log what may be worth an entry, by the rows alone. */
export class ChangeDetector {
  /** When each cluster's first row came. What is older than that was there already. */
  private readonly knownSince = new Map<string, number>();
  /** By uid, the health that a row had before its present health became pending. */
  private readonly earlierHealth = new Map<string, Health>();

  constructor(private readonly kind: CachedKind) {}

  /** For an entry of a watch or a relist. */
  detect({ origin, before, after }: LogEntry, at: number): DetectedChange[] {
    const { row } = (after ?? before)!;
    const change = (details: ChangeDetails) => this.changeOf(row, at, origin === 'relist', details);
    if (!after) {
      this.earlierHealth.delete(row.uid);
      const served = this.kind.informerSets.get(row.cluster)?.plan?.projection.served;
      const apiVersion = apiVersionOf(served ?? { ...this.kind.info, version: 'v1' });
      return [change({ type: 'deleted', apiVersion, before: before!.body })];
    }
    if (!before) {
      const since = this.knownSince.get(row.cluster) ?? at;
      const isNew = origin === 'watch' || (row.created ?? 0) >= since - ROUNDING_MS;
      return isNew ? [change({ type: 'created', after: after.body })] : [];
    }

    const detectedChanges: DetectedChange[] = [];
    const isWritten = row.fingerprint !== before.row.fingerprint || isSecretKind(this.kind.info);
    if (isWritten && !isSameObject(before.row, row))
      detectedChanges.push(change({ type: 'updated', before: before.body, after: after.body }));
    const from = this.healthBefore(before.row, row);
    const to = healthOfRow(row);
    if (from && to && from.status !== to.status) {
      detectedChanges.push(
        change({ type: 'health', from, to, before: before.body, after: after.body }),
      );
    }
    return detectedChanges;
  }

  /** Records when the cluster's first list of the kind completed. */
  noteListed(cluster: string, isListed: boolean, at: number): void {
    if (!isListed) this.knownSince.delete(cluster);
    else if (!this.knownSince.has(cluster)) this.knownSince.set(cluster, at);
  }

  /** The health transition of a changed object whose rule has run only now. */
  detectLateHealth(row: StoredRow, at: number): DetectedChange[] {
    const from = this.earlierHealth.get(row.uid);
    if (!from) return [];
    this.earlierHealth.delete(row.uid);
    const to = healthOfRow(row);
    if (!to || from.status === to.status) return [];
    return [this.changeOf(row, at, false, { type: 'health', from, to })];
  }

  /** Null where there is nothing to compare: the object is unchanged, or its new health is pending. */
  private healthBefore(before: StoredRow, after: StoredRow): Health | null {
    const { uid } = after;
    const shown = isSameObject(before, after) ? null : healthOfRow(before);
    const earlier = isHealthPending(before) ? (this.earlierHealth.get(uid) ?? null) : shown;
    if (!isHealthPending(after)) {
      this.earlierHealth.delete(uid);
      return earlier;
    }
    if (earlier && this.earlierHealth.size < MOST_PENDING) this.earlierHealth.set(uid, earlier);
    return null;
  }

  private changeOf(
    row: StoredRow,
    at: number,
    late: boolean,
    details: ChangeDetails,
  ): DetectedChange {
    const { cluster, namespace, name, uid, workload } = row;
    const { id, kind } = this.kind.info;
    const title = `${kind}/${name}`;
    return Object.assign(
      { cluster, kind: id, namespace, name, uid, workload, title, at, late },
      details,
    );
  }
}

function isSameObject(before: StoredRow, after: StoredRow): boolean {
  return after.resourceVersion !== '' && after.resourceVersion === before.resourceVersion;
}
