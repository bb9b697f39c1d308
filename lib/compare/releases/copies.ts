import { isCurrent, type Coverage } from '@/lib/api/coverage';
import type { ReleaseCell, Standing } from '@/lib/api/features/releases';
import { type KindReader, healthAt, type ColumnReader, fieldOf } from '@/lib/query/reader';
import { traitField, type Value } from '@/lib/storage/row';

/** The state of a copy that has the newest release. */
export type Readiness = Exclude<Standing, 'behind'>;

/** A number of copies of a workload that have the same images and are equally ready. */
export interface CopyGroup {
  images: string[];
  readiness: Readiness;
  count: number;
}

export type Copy = CopyGroup & Omit<ReleaseCell, 'release' | 'standing' | 'digests'>;

/** Reads what the grid needs of one kind's workloads from their rows. No body is unpacked. */
export class Copies {
  readonly coverage: Coverage;
  private readonly current: Set<string>;
  private readonly cells: Record<'ready' | 'desired' | 'updated', ColumnReader<Value>>;

  constructor(readonly reader: KindReader) {
    this.coverage = reader.coverage();
    const followed = this.coverage.clusters.filter(({ state }) => isCurrent(state));
    this.current = new Set(followed.map(({ name }) => name));
    this.cells = {
      ready: reader.column(fieldOf(reader, 'ready')),
      desired: reader.column(fieldOf(reader, 'desired')),
      updated: reader.column(traitField('updated').id),
    };
  }

  /** The slots of each workload's copies. */
  byWorkload(): number[][] {
    const namespace = this.reader.sharedColumn('namespace');
    const name = this.reader.column('name');
    const byNamespace: Map<string | null, number[]>[] = [];
    for (const slot of this.reader.select()) {
      const workloads = (byNamespace[namespace.code(slot)] ??= new Map());
      const key = name.read(slot);
      if (!workloads.get(key)?.push(slot)) workloads.set(key, [slot]);
    }
    return byNamespace.flatMap((workloads) => [...workloads.values()]);
  }

  groupsOf(slots: number[]): CopyGroup[] {
    const groups: CopyGroup[] = [];
    for (const slot of slots) {
      const images = this.imagesOf(slot);
      const readiness = this.readinessOf(slot);
      const known = groups.find(
        (one) =>
          one.readiness === readiness &&
          one.images.length === images.length &&
          one.images.every((image, index) => image === images[index]),
      );
      if (known) known.count++;
      else groups.push({ images, readiness, count: 1 });
    }
    return groups;
  }

  copiesOf(namespace: string, name: string): Copy[] {
    const { reader } = this;
    return this.coverage.clusters.flatMap(({ name: cluster }) => {
      const slot = reader.find({ cluster, namespace, name });
      if (slot === undefined) return [];
      const generations = reader.column(traitField('generations').id).read(slot) ?? '/';
      const [observedGeneration = null, generation = null] = `${generations}`
        .split('/')
        .map((text) => (text ? Number(text) : null));
      return {
        cluster,
        images: this.imagesOf(slot),
        readiness: this.readinessOf(slot),
        count: 1,
        health: healthAt(reader, slot),
        ...this.countsOf(slot),
        generation,
        observedGeneration,
      };
    });
  }

  private imagesOf(slot: number): string[] {
    return this.reader.column('images').read(slot) as string[];
  }

  private readinessOf(slot: number): Readiness {
    if (!this.current.has(this.reader.column('cluster').read(slot))) return 'unknown';
    const health = this.reader.column('health').read(slot);
    if (health !== null && health !== 'Healthy' && health !== 'Suspended') return 'unready';
    // A pause, a partition or OnDelete keeps old pods running under the new template.
    const { ready, updated, desired } = this.countsOf(slot);
    return updated >= desired && (health === 'Healthy' || ready >= desired) ? 'landed' : 'unready';
  }

  /** A DaemonSet has a column for each count, and the others one for both. */
  private countsOf(slot: number): Pick<ReleaseCell, 'ready' | 'updated' | 'desired'> {
    const cell = `${this.cells.ready.read(slot) ?? 0}`;
    const slash = cell.indexOf('/');
    return {
      ready: parseInt(cell),
      updated: Number(this.cells.updated.read(slot) ?? 0),
      desired: Number(slash < 0 ? (this.cells.desired.read(slot) ?? 0) : cell.slice(slash + 1)),
    };
  }
}
