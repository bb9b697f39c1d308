import { isCurrent } from '@/lib/api/coverage';
import type { ReleaseCell, Standing } from '@/lib/api/releases';
import type { KindSlice } from '@/lib/query/kind-slice';
import { traitField } from '@/lib/storage/row';
import type { AnyColumn } from '@/lib/storage/table';

/** How a copy stands if it has the right release. */
export type Readiness = Exclude<Standing, 'behind'>;

/** So many copies of a workload that have the same images and are equally ready. */
export interface Tally {
  images: string[];
  readiness: Readiness;
  count: number;
}

export type Copy = Tally & Omit<ReleaseCell, 'release' | 'standing' | 'digests'>;

/** Reads what the grid needs of one kind's workloads from their rows. No body is unpacked. */
export class Copies {
  private readonly current: Set<string>;
  private readonly cells: Record<'ready' | 'desired' | 'updated', AnyColumn | undefined>;

  constructor(readonly slice: KindSlice) {
    const followed = slice.coverage.clusters.filter(({ state }) => isCurrent(state));
    this.current = new Set(followed.map(({ name }) => name));
    const cell = (id: string): AnyColumn | undefined => slice.table.column(slice.fieldOf(id));
    const updated = slice.table.column(traitField('updated').id);
    this.cells = { ready: cell('ready'), desired: cell('desired'), updated };
  }

  /** The slots of each workload's copies. */
  byWorkload(): number[][] {
    const { namespace, name } = this.slice.table;
    const byNamespace: Map<string | null, number[]>[] = [];
    for (const slot of this.slice.select()) {
      const workloads = (byNamespace[namespace.codes[slot]!] ??= new Map());
      const key = name.read(slot);
      if (!workloads.get(key)?.push(slot)) workloads.set(key, [slot]);
    }
    return byNamespace.flatMap((workloads) => [...workloads.values()]);
  }

  talliesOf(slots: number[]): Tally[] {
    const tallies: Tally[] = [];
    for (const slot of slots) {
      const images = this.imagesOf(slot);
      const readiness = this.readinessOf(slot);
      const known = tallies.find(
        (one) =>
          one.readiness === readiness &&
          one.images.length === images.length &&
          one.images.every((image, index) => image === images[index]),
      );
      if (known) known.count++;
      else tallies.push({ images, readiness, count: 1 });
    }
    return tallies;
  }

  copiesOf(namespace: string, name: string): Copy[] {
    const { slice } = this;
    return slice.coverage.clusters.flatMap(({ name: cluster }) => {
      const slot = slice.find({ cluster, namespace, name });
      if (slot === undefined) return [];
      const generations = slice.table.column(traitField('generations').id)?.read(slot) ?? '/';
      const [observedGeneration = null, generation = null] = `${generations}`
        .split('/')
        .map((text) => (text ? Number(text) : null));
      return {
        cluster,
        images: this.imagesOf(slot),
        readiness: this.readinessOf(slot),
        count: 1,
        health: slice.health(slot),
        ...this.countsOf(slot),
        generation,
        observedGeneration,
      };
    });
  }

  private imagesOf(slot: number): string[] {
    return (this.slice.table.column('images')?.read(slot) ?? []) as string[];
  }

  private readinessOf(slot: number): Readiness {
    if (!this.current.has(this.slice.table.cluster.read(slot)!)) return 'unknown';
    const health = this.slice.table.health.read(slot);
    if (health !== null && health !== 'Healthy' && health !== 'Suspended') return 'unready';
    // A pause, a partition or OnDelete keeps old pods running under the new template.
    const { ready, updated, desired } = this.countsOf(slot);
    return updated >= desired && (health === 'Healthy' || ready >= desired) ? 'landed' : 'unready';
  }

  /** A DaemonSet has a column for each count, and the others one for both. */
  private countsOf(slot: number): Pick<ReleaseCell, 'ready' | 'updated' | 'desired'> {
    const [ready, desired] = `${this.cells.ready?.read(slot) ?? 0}`.split('/');
    return {
      ready: Number(ready),
      updated: Number(this.cells.updated?.read(slot) ?? 0),
      desired: Number(desired ?? this.cells.desired?.read(slot) ?? 0),
    };
  }
}
