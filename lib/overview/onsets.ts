import type { KindReader } from '@/lib/query/reader';
import { groupsOf, type Group } from './problems';

/** A crash-looping pod is ready for moments, which must neither end its problem nor renew it. */
const FORGET_MS = 2 * 60_000;

interface Onset {
  since: number;
  seenAt: number;
}

/** When each problem of pods began in each cluster, where that is earlier than its pods now say. */
export class Onsets {
  /** By the problem's id, and then by cluster. */
  private readonly known = new Map<string, Map<string, Onset>>();

  /** The earliest onset in the clusters of the group's rows, or the group's own. */
  of({ id, slots, reader, since }: Group): number {
    const byCluster = this.known.get(id);
    if (!byCluster) return since;
    const clusters = reader.column('cluster');
    return slots.reduce(
      (least, slot) => Math.min(least, byCluster.get(clusters.read(slot))?.since ?? least),
      since,
    );
  }

  record(pods: KindReader, now: number): void {
    const clusters = pods.column('cluster');
    const times = pods.column('healthSince');
    const phases = pods.sharedColumn('field:status.phase');
    for (const { id, slots } of groupsOf(pods, now).filter(({ isEarly }) => !isEarly)) {
      const byCluster = this.known.get(id) ?? new Map<string, Onset>();
      this.known.set(id, byCluster);
      // A pod that has ended keeps its own time, and may be exempt while a later one is not.
      for (const slot of slots.filter((one) => phases.read(one) !== 'Failed')) {
        const onset = byCluster.get(clusters.read(slot)) ?? { since: now, seenAt: now };
        onset.since = Math.min(onset.since, times.read(slot) || now);
        onset.seenAt = now;
        byCluster.set(clusters.read(slot), onset);
      }
    }
    for (const [id, byCluster] of this.known) {
      for (const [cluster, { seenAt }] of byCluster)
        if (now - seenAt > FORGET_MS) byCluster.delete(cluster);
      if (byCluster.size === 0) this.known.delete(id);
    }
  }
}
