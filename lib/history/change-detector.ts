import type { Health } from '@/lib/api/window';
import type { CachedKind } from '@/lib/cache/cached-kind';
import { isHealthPending } from '@/lib/interpreter/evaluation/fields';
import { apiVersionOf } from '@/lib/kube/reference';
import { isSecretKind } from '@/lib/kube/secrets/secret';
import { healthOfRow } from '@/lib/query/view-column';
import type { LogEntry } from '@/lib/storage/event-log';
import type { StoredRow } from '@/lib/storage/row';
import type { DetectedChange, ChangedObject } from './protocol';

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

  detect({ origin, before, after }: LogEntry, at: number): DetectedChange[] {
    if (origin === 'removal' || origin === 'sync') return [];
    const { row } = (after ?? before)!;
    const base = () => ({ ...this.subjectOf(row), at, late: origin === 'relist' });
    if (!after) {
      this.earlierHealth.delete(row.uid);
      const served = this.kind.informerSets.get(row.cluster)?.plan?.projection.served;
      const apiVersion = apiVersionOf(served ?? { ...this.kind.info, version: 'v1' });
      return [{ ...base(), type: 'deleted', apiVersion, before: before!.body }];
    }
    if (!before) {
      const since = this.knownSince.get(row.cluster) ?? at;
      const isNew = origin === 'watch' || (row.created ?? 0) >= since - ROUNDING_MS;
      return isNew ? [{ ...base(), type: 'created', after: after.body }] : [];
    }

    const detectedChanges: DetectedChange[] = [];
    const bodies = { before: before.body, after: after.body };
    const isWritten = row.fingerprint !== before.row.fingerprint || isSecretKind(this.kind.info);
    if (isWritten && !isSameObject(before.row, row))
      detectedChanges.push({ ...base(), type: 'updated', ...bodies });
    const from = this.healthBefore(before.row, row);
    const to = healthOfRow(row);
    if (from && to && from.status !== to.status) {
      detectedChanges.push({ ...base(), type: 'health', from, to, ...bodies });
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
    return [{ ...this.subjectOf(row), at, late: false, type: 'health', from, to }];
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

  private subjectOf({ cluster, namespace, name, uid, workload }: StoredRow): ChangedObject {
    const { id, kind } = this.kind.info;
    return { cluster, kind: id, namespace, name, uid, workload, title: `${kind}/${name}` };
  }
}

function isSameObject(before: StoredRow, after: StoredRow): boolean {
  return after.resourceVersion !== '' && after.resourceVersion === before.resourceVersion;
}
