import { FULLEST_CONTAINER, SAMPLED, usageColumnsOf } from '@/lib/api/values/keys';
import { Revision } from '@/lib/async/changes';
import { nextTurn } from '@/lib/async/event-loop';
import type { CachedKind } from '@/lib/cache/cached-kind';
import { readAmounts, readContainerLimits } from '@/lib/kinds/amounts';
import { type Packed, unpack } from '@/lib/storage/columns/packed';
import type { Enricher } from '@/lib/storage/enricher';
import { traitField, type Value } from '@/lib/storage/row';
import { identityAt, type RowBatch, textOf } from '@/lib/storage/row-batch';
import { NO_SLOT } from '@/lib/storage/slot-index';
import type { Samples } from './samples';

/** What was measured of some rows. NaN is no value. */
type Measured = Record<'cpu' | 'memory' | 'at' | 'fullest', Float64Array>;

const ROWS_PER_TURN = 2000;
const CONTAINER_LIMITS = traitField('containerLimits').id;

export function usageField(columnId: string): string {
  return `usage:${columnId}`;
}

/** For each kind, the end of a percentage's id, and the trait that it is a share of. */
const SHARES: Record<string, [suffix: string, trait: string][]> = {
  pods: [
    ['percent', 'limits'],
    ['request-percent', 'requests'],
  ],
  nodes: [['percent', 'allocatable']],
};

function nothingMeasured(length: number): Measured {
  const none = (): Float64Array => new Float64Array(length).fill(NaN);
  return { cpu: none(), memory: none(), at: none(), fullest: none() };
}

/** The usage columns of pods or of nodes. They take memory only from the first sample until `drop`. */
export class UsageColumns implements Enricher {
  readonly changes = new Revision();
  /** It rises with each write, since those are too many for the row log. */
  revision = 0;

  constructor(private readonly kind: CachedKind) {}

  /** A changed object keeps its sample, and its percentages follow its new limits. */
  prepare(batch: RowBatch): void {
    const { table } = this.kind.store;
    if (!table.column(usageField(SAMPLED))) return;
    const measured = nothingMeasured(batch.deleted.length);
    const read = (id: string, slot: number): number =>
      (table.column(usageField(id))?.read(slot) as number | null) ?? NaN;
    for (let index = 0; index < batch.deleted.length; index++) {
      const slot = table.find(identityAt(batch, index));
      if (slot === NO_SLOT || table.uid.read(slot) !== textOf(batch, 'uid', index)) continue;
      measured.cpu[index] = read('cpu', slot);
      measured.memory[index] = read('memory', slot);
      measured.at[index] = read(SAMPLED, slot);
      // The containers' own figures are not kept, so after a resize this waits for the next sample.
      const limits = batch.fields[CONTAINER_LIMITS];
      if (limits && unpack(limits, index) === table.column(CONTAINER_LIMITS)!.read(slot))
        measured.fullest[index] = read(FULLEST_CONTAINER, slot);
    }
    Object.assign(
      batch.fields,
      this.fieldsOf(measured, (field, index) => unpack(batch.fields[field]!, index)),
    );
  }

  /**
   * Gives a cluster's rows these samples. Those that have none lose their values, if they are in a
   * namespace that `isCovered`. It stops if the signal aborts.
   */
  async replace(
    cluster: string,
    samples: Samples | undefined,
    isCovered: (namespace: string) => boolean,
    signal: AbortSignal,
  ): Promise<void> {
    const { store } = this.kind;
    const release = store.holdSlots();
    try {
      const written = new Set<number>();
      for (let from = 0; samples && from < samples.names.length; from += ROWS_PER_TURN) {
        await nextTurn();
        if (signal.aborted) return;
        for (const slot of this.writeSome(cluster, samples, from)) written.add(slot);
      }
      const slots = this.sampledRows(cluster).filter(
        (slot) => !written.has(slot) && isCovered(store.table.namespace.read(slot) ?? ''),
      );
      if (slots.length > 0) this.write(slots, nothingMeasured(slots.length));
    } finally {
      release();
    }
  }

  drop(): void {
    for (const { id } of usageColumnsOf(this.kind.info.id))
      this.kind.store.table.dropColumn(usageField(id));
    this.revision++;
  }

  private writeSome(
    cluster: string,
    { names, namespaces, cpu, memory, at, containers }: Samples,
    from: number,
  ): number[] {
    const { table } = this.kind.store;
    const created = table.column('created');
    const to = from + ROWS_PER_TURN;
    const slots = names.slice(from, to).map((name, index) => {
      const slot = table.find({ cluster, namespace: namespaces[from + index]!, name });
      // A sample has no uid, and one from before the object is of an earlier one of that name.
      return slot !== NO_SLOT && at[from + index]! >= Number(created!.read(slot)) ? slot : NO_SLOT;
    });
    this.write(slots, {
      cpu: cpu.subarray(from, to),
      memory: memory.subarray(from, to),
      at: at.subarray(from, to),
      fullest: this.fullestOf(slots, containers, from),
    });
    return slots;
  }

  private fullestOf(
    slots: number[],
    containers: Samples['containers'],
    from: number,
  ): Float64Array {
    const { names, codes, memory, bounds } = containers;
    const traits = this.kind.store.table.sharedColumn(CONTAINER_LIMITS);
    const limitsOf = memoized(readContainerLimits);
    return new Float64Array(slots.length).map((_, index) => {
      const limits = limitsOf(traits?.read(slots[index]!) ?? null);
      let fullest = NaN;
      for (let at = bounds[from + index]!; at < bounds[from + index + 1]!; at++) {
        const percent = percentOf(memory[at]!, limits.get(names[codes[at]!]!) ?? 0);
        if (percent > fullest || Number.isNaN(fullest)) fullest = percent;
      }
      return fullest;
    });
  }

  private sampledRows(cluster: string): number[] {
    const { table } = this.kind.store;
    const { codes, dictionary } = table.cluster;
    const code = dictionary.codeOf(cluster);
    const sampled = table.column(usageField(SAMPLED));
    const slots: number[] = [];
    for (let slot = 0; sampled && slot < codes.length; slot++)
      if (codes[slot] === code && sampled.read(slot) !== null) slots.push(slot);
    return slots;
  }

  private write(slots: number[], measured: Measured): void {
    const { store } = this.kind;
    const read = (field: string, index: number): Value =>
      store.table.column(field)?.read(slots[index]!) ?? null;
    store.overwrite(slots, this.fieldsOf(measured, read));
    this.revision++;
  }

  private fieldsOf(
    measured: Measured,
    read: (field: string, index: number) => Value,
  ): Record<string, Packed> {
    const columns: Record<string, Float64Array> = {
      cpu: measured.cpu,
      memory: measured.memory,
      [SAMPLED]: measured.at,
    };
    if (this.kind.info.id === 'pods') columns[FULLEST_CONTAINER] = measured.fullest;
    const amountsOf = memoized(readAmounts);
    for (const [suffix, trait] of SHARES[this.kind.info.id]!) {
      const field = traitField(trait).id;
      const wholes = Array.from(measured.at, (_, index) =>
        amountsOf(read(field, index) as string | null),
      );
      for (const name of ['cpu', 'memory'] as const) {
        columns[`${name}-${suffix}`] = measured[name].map((used, index) =>
          percentOf(used, wholes[index]![name]),
        );
      }
    }
    return Object.fromEntries(
      Object.entries(columns).map(([id, numbers]) => [
        usageField(id),
        { storage: 'number', numbers },
      ]),
    );
  }
}

/** To two decimals. */
function percentOf(used: number, whole: number): number {
  return whole > 0 ? Math.round((used / whole) * 10_000) / 100 : NaN;
}

/** Few of the rows' traits differ, so each is read once. */
function memoized<Result>(read: (trait: string | null) => Result): typeof read {
  const known = new Map<string | null, Result>();
  return (trait) => known.get(trait) ?? known.set(trait, read(trait)).get(trait)!;
}
