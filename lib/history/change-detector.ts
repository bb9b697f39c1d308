import type { Health } from '@/lib/api/window';
import type { CachedKind } from '@/lib/cache/cached-kind';
import { apiVersionOf } from '@/lib/kube/reference';
import { isSecretKind } from '@/lib/kube/secret';
import { healthOfRow } from '@/lib/query/view-column';
import type { LogEntry, Origin } from '@/lib/storage/event-log';
import { AWAITED, type StoredRow } from '@/lib/storage/row';
import type { DetectedChange, Subject } from './protocol';

/** Rows that wait for a slow rule, whose earlier health is remembered meanwhile. */
const MOST_AWAITED = 20_000;

/** Creation times have whole seconds. */
const ROUNDING_MS = 1000;

/** Picks from one kind's log what may be worth an entry, by the rows alone. */
export class ChangeDetector {
  /** When each cluster's first row came. What is older than that was there already. */
  private readonly knownSince = new Map<string, number>();
  private readonly awaited = new Map<string, Health>();

  constructor(private readonly kind: CachedKind) {}

  spot({ origin, before, after }: LogEntry, at: number): DetectedChange[] {
    if (origin === 'removal' || origin === 'sync') return [];
    const { row } = (after ?? before)!;
    const base = () => ({ ...this.subjectOf(row), at, late: origin === 'relist' });
    if (!after) {
      this.awaited.delete(row.uid);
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
    const bodies = origin === 'verdict' ? {} : { before: before.body, after: after.body };
    const isWritten = row.fingerprint !== before.row.fingerprint || isSecretKind(this.kind.info);
    if (isWritten && !isSameObject(before.row, row) && origin !== 'verdict')
      detectedChanges.push({ ...base(), type: 'updated', ...bodies });
    const from = this.healthBefore(before.row, row, origin);
    const to = healthOfRow(row);
    if (from && to && from.status !== to.status) {
      detectedChanges.push({ ...base(), type: 'health', from, to, ...bodies });
    }
    return detectedChanges;
  }

  /** The cluster has a whole list of the kind from now on, unless it had one earlier. */
  noteListed(cluster: string, isListed: boolean, at: number): void {
    if (!isListed) this.knownSince.delete(cluster);
    else if (!this.knownSince.has(cluster)) this.knownSince.set(cluster, at);
  }

  /** Null where a new rule's verdict, or the wait for one, would pass for a transition. */
  private healthBefore(before: StoredRow, after: StoredRow, origin: Origin): Health | null {
    const { uid } = after;
    const judged = isSameObject(before, after) || origin === 'verdict' ? null : healthOfRow(before);
    const earlier = before.judgedUnder === AWAITED ? (this.awaited.get(uid) ?? null) : judged;
    // The entry of a verdict still bears the row's old stamp.
    if (after.judgedUnder !== AWAITED || origin === 'verdict') {
      this.awaited.delete(uid);
      return earlier;
    }
    if (earlier && this.awaited.size < MOST_AWAITED) this.awaited.set(uid, earlier);
    return null;
  }

  private subjectOf({ cluster, namespace, name, uid, workload }: StoredRow): Subject {
    const { id, kind } = this.kind.info;
    return { cluster, kind: id, namespace, name, uid, workload, title: `${kind}/${name}` };
  }
}

function isSameObject(before: StoredRow, after: StoredRow): boolean {
  return after.resourceVersion !== '' && after.resourceVersion === before.resourceVersion;
}
