import { allows } from '@/lib/access/scope';
import type { TrendPoint } from '@/lib/api/features/overview';
import { BROKEN_QUERY } from '@/lib/api/values/overview';
import type { KindReader } from '@/lib/query/reader';
import { rowsWhere, completeClusters } from './rows';

const MINUTE_MS = 60_000;
const MINUTES = 60;

interface Sample {
  /** By cluster and namespace, so that any scope can add up its own part. Zeros are left out. */
  broken: Map<string, Map<string, number>>;
  total: number;
  known: Set<string>;
}

/** How many pods were broken in each minute of the last hour. */
export class Trend {
  private readonly samples = new Map<number, Sample>();

  /** `pods` is all of them. A minute keeps its worst sample. */
  record(pods: KindReader, now: number): void {
    const minute = Math.floor(now / MINUTE_MS);
    for (const old of this.samples.keys()) if (old <= minute - MINUTES) this.samples.delete(old);
    const slots = rowsWhere(pods, BROKEN_QUERY);
    const known = completeClusters(pods.coverage());
    const earlier = this.samples.get(minute);
    if (earlier && earlier.total >= slots.length && earlier.known.size >= known.size) return;

    const broken: Sample['broken'] = new Map();
    for (const slot of slots) {
      const cluster = pods.column('cluster').read(slot);
      const namespace = pods.column('namespace').read(slot);
      if (!broken.has(cluster)) broken.set(cluster, new Map());
      const counts = broken.get(cluster)!;
      counts.set(namespace, (counts.get(namespace) ?? 0) + 1);
    }
    this.samples.set(minute, { broken, known, total: slots.length });
  }

  /**
   * For a minute without a sample, the pods that are broken now and already were then give a lower
   * bound.
   */
  read(pods: KindReader, namespaces: string[], now: number): TrendPoint[] {
    const coverage = pods.coverage();
    const first = Math.floor(now / MINUTE_MS) - MINUTES + 1;
    const began = new Uint32Array(MINUTES);
    const times = pods.column('healthSince');
    for (const slot of rowsWhere(pods, BROKEN_QUERY)) {
      const index = Math.floor((times.read(slot) ?? now) / MINUTE_MS) - first;
      began[Math.max(0, index < MINUTES ? index : MINUTES - 1)]!++;
    }
    const clusters = coverage.clusters
      .filter(({ state }) => state !== 'paused')
      .map(({ name }) => name);
    const sumOf = ({ broken }: Sample): number => {
      let sum = 0;
      for (const cluster of clusters) {
        for (const [namespace, count] of broken.get(cluster) ?? []) {
          const isAsked = namespaces.length === 0 || namespaces.includes(namespace);
          if (isAsked && allows(pods.scope, cluster, namespace)) sum += count;
        }
      }
      return sum;
    };

    let floor = 0;
    return Array.from(began, (count, index) => {
      floor += count;
      const sample = this.samples.get(first + index);
      const isNow = index === MINUTES - 1;
      const known = isNow ? completeClusters(coverage) : sample?.known;
      const atLeast = !known || !clusters.every((name) => known.has(name));
      const sampled = sample ? sumOf(sample) : 0;
      const at = new Date((first + index) * MINUTE_MS).toISOString();
      return { at, atLeast, broken: atLeast || isNow ? Math.max(sampled, floor) : sampled };
    });
  }
}
