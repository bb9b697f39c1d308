import { setImmediate } from 'node:timers/promises';
import { groupByKey } from '@/lib/kube/group-by';
import type { ObjectIdentity } from '@/lib/kube/reference';
import { bodiesOf } from './bodies/block';
import { BodyStore, type Repacker } from './bodies/body-store';
import type { Writer } from './columns/column';
import { unpack, type Packed } from './columns/packed';
import type { Enricher } from './enricher';
import { EventLog, type Origin } from './event-log';
import { EarlierState, IncomingState, type ObjectState } from './object-state';
import type { StoredRow, Value } from './row';
import { identityAt, textOf, type RowBatch } from './row-batch';
import { NO_SLOT } from './slot-index';
import { Table } from './table';

/** The rows that one list replaces. */
export interface Partition {
  cluster: string;
  /** '' for the whole cluster. */
  namespace: string;
}

export interface ListOptions {
  origin: 'sync' | 'relist';
  /** The rows were made under other rules, so even unchanged objects must be written again. */
  rewrite: boolean;
  /** How many clusters the kind is cached from, which tells how large the table will get. */
  clusters?: number;
  signal: AbortSignal;
}

/** Large writes let requests in after about this many rows. */
const ROWS_PER_TURN = 500;
/**
 * Room is made this many rows ahead, since other lists that are being written use it up meanwhile.
 */
const GROWTH_LEAD = 2048;
const MOVES_PER_TURN = 20_000;

/**
 * The cache of one kind, for all clusters. An object is held as a row and as its compressed JSON,
 * and every change is logged in order.
 */
export class KindStore {
  readonly table = new Table();
  readonly bodies = new BodyStore();
  /** The changes to objects. Its sequence numbers are the resource versions of /k8s. */
  readonly log = new EventLog();
  /** The changes to rows: those of `log`, and what enrichers have written in between. */
  readonly rowLog = new EventLog();
  readonly enrichers: Enricher[] = [];
  /**
   * Each written row records this number, so that a sweep can tell which rows were written after it
   * began.
   */
  private epoch = 0;
  /** How many tasks hold slot numbers across an `await`. While there is any, no row may move. */
  private slotHolders = 0;

  get(identity: ObjectIdentity): ObjectState | undefined {
    const slot = this.table.find(identity);
    return slot === NO_SLOT ? undefined : this.stateOf(slot);
  }

  /** What a batch of watch events must wait for before it is applied, if anything. */
  prefetch(batch: RowBatch): Promise<unknown> | undefined {
    const waits = this.enrichers.flatMap((enricher) => enricher.prefetch?.(batch) ?? []);
    return waits.length > 0 ? Promise.all(waits) : undefined;
  }

  /** Takes changes from watches. `accepts` can leave out rows whose watch has since been stopped. */
  apply(batch: RowBatch, accepts: (index: number) => boolean = () => true): void {
    for (const enricher of this.enrichers) enricher.prepare(batch);
    const write = this.table.writer(batch.fields);
    const rows = { fields: batch.fields };
    bodiesOf(batch.blocks).forEach((body, index) => {
      if (!accepts(index)) return;
      if (batch.deleted[index]) this.delete(identityAt(batch, index));
      else this.put(new IncomingState(rows, index, body), write, 'watch', true);
    });
    this.bodies.markScattered(batch.blocks);
  }

  delete(identity: ObjectIdentity, origin: Origin = 'watch'): void {
    const slot = this.table.find(identity);
    if (slot !== NO_SLOT) this.removeSlot(slot, origin);
  }

  /**
   * Writes an enricher's fields to these rows. Returns the rows in which one of the `shown` fields
   * has changed, and only those go into `rowLog`. It skips `NO_SLOT`, which `table.find` gives for
   * an object that has been deleted.
   */
  enrich(
    slots: number[],
    fields: Record<string, Packed>,
    shown: string[],
  ): { before: StoredRow; after: StoredRow }[] {
    const { table } = this;
    const write = table.patcher(fields);
    return slots.flatMap((slot, index) => {
      if (slot === NO_SLOT) return [];
      const isChanged = shown.some(
        (id) => table.column(id)!.read(slot) !== unpack(fields[id]!, index),
      );
      const before = isChanged ? this.stateOf(slot) : undefined;
      write(slot, index);
      if (!before) return [];
      const row: Record<string, Value | undefined> = { ...before.row };
      for (const id in fields) row[id] = unpack(fields[id]!, index);
      const after = row as StoredRow;
      this.rowLog.append('enricher', before, { row: after, body: before.body });
      return [{ before: before.row, after }];
    });
  }

  /**
   * As `enrich`, for more rows than a log could hold. Nothing is logged, so the enricher must tell
   * the readers of these fields to start afresh.
   */
  overwrite(slots: ArrayLike<number>, fields: Record<string, Packed>): void {
    const write = this.table.patcher(fields);
    for (let index = 0; index < slots.length; index++)
      if (slots[index] !== NO_SLOT) write(slots[index]!, index);
  }

  /** Makes a partition equal to a whole list, logging only the difference. Empties `batches`. */
  async replace(partition: Partition, batches: RowBatch[], options: ListOptions): Promise<void> {
    const { origin, rewrite, signal } = options;
    const epoch = ++this.epoch;
    const expected = origin === 'sync' ? this.expectedRows(batches, options.clusters ?? 1) : 0;
    for (let batch = batches.shift(); batch; batch = batches.shift()) {
      const growth = this.table.makeRoom(origin === 'sync' ? GROWTH_LEAD : 0, expected);
      while (!growth.next().done) await setImmediate();
      if (signal.aborted) return;
      for (const enricher of this.enrichers) enricher.prepare(batch);
      const write = this.table.writer(batch.fields);
      const rows = { fields: batch.fields };
      for (const [index, body] of bodiesOf(batch.blocks).entries()) {
        this.put(new IncomingState(rows, index, body), write, origin, rewrite);
      }
      await setImmediate();
    }
    await this.sweep(partition, epoch, origin, signal);
  }

  /**
   * Removes a partition's rows, except those in `spared` namespaces and any that are written while
   * this runs.
   */
  drop(partition: Partition, signal: AbortSignal, spared?: ReadonlySet<string>): Promise<void> {
    return this.sweep(partition, ++this.epoch, 'removal', signal, spared);
  }

  /** Removes the rows that are not to be kept, in small steps that let requests run. */
  async retain(
    keeps: (cluster: string, uid: string) => boolean,
    signal: AbortSignal,
  ): Promise<void> {
    const { table } = this;
    const release = this.holdSlots();
    for (let slot = 0; slot < table.capacity && !signal.aborted; slot++) {
      if (slot % ROWS_PER_TURN === 0) await setImmediate();
      const cluster = table.cluster.read(slot);
      if (cluster && !keeps(cluster, table.uid.read(slot))) this.removeSlot(slot, 'removal');
    }
    release();
  }

  /** Keeps every row in its slot until the returned function is called. */
  holdSlots(): () => void {
    this.slotHolders++;
    return () => void this.slotHolders--;
  }

  /**
   * Gives back memory that changes and removals have left unused, in small steps that let requests
   * run.
   */
  async tidy(repack: Repacker, signal: AbortSignal): Promise<void> {
    const { table, bodies } = this;
    if (table.hasSlack && this.slotHolders === 0) {
      const follow = (from: number, to: number): void => bodies.move(from, to);
      while (this.slotHolders === 0 && table.closeGaps(MOVES_PER_TURN, follow))
        await setImmediate();
      table.shrink();
    }
    bodies.countRound();
    do {
      while (bodies.gather()) await setImmediate();
    } while (!signal.aborted && (await bodies.compact(repack)));
  }

  /** Compresses large objects together with those of the same name in other clusters. */
  async mergeNamesakes(repack: Repacker, signal: AbortSignal): Promise<void> {
    const { table, bodies } = this;
    const large = bodies.hasLarge
      ? [...table.slots()].filter((slot) => bodies.isLargeAndAlone(slot))
      : [];
    const nameOf = (slot: number): string =>
      `${table.namespace.read(slot)}/${table.name.read(slot)}`;
    const release = this.holdSlots();
    try {
      for (const alike of groupByKey(large, nameOf).values()) {
        const slots = alike.filter((slot) => bodies.isLargeAndAlone(slot));
        if (slots.length < 2 || signal.aborted) continue;
        const before = slots.map((slot) => bodies.get(slot).block);
        const after = await bodies.rewrite(slots, repack, 'namesakes');
        const moved = new Map(before.map((block, index) => [block, after[index]!]));
        for (const log of [this.log, this.rowLog]) log.moveBodies(moved);
      }
    } finally {
      release();
    }
    while (bodies.gather()) await setImmediate();
  }

  /** How many objects each cluster has here, and about how much memory they take. */
  sharesByCluster(): Map<string, { objects: number; bytes: number }> {
    const { codes, dictionary } = this.table.cluster;
    // Free slots are not counted, so that removing one cluster does not make the others look
    // larger.
    const bytesPerRow = this.table.bytesPerRow;
    const totals = new Float64Array(dictionary.values.length);
    this.bodies.addShares(codes, totals);
    return new Map(
      dictionary.values.flatMap((cluster, code) => {
        const objects = dictionary.usesOf(code);
        return cluster === null
          ? []
          : [[cluster, { objects, bytes: totals[code]! + objects * bytesPerRow }]];
      }),
    );
  }

  /** How many rows there will be if the clusters that are still to come are like those so far. */
  private expectedRows(batches: RowBatch[], clusters: number): number {
    const rows = batches.reduce((sum, { deleted }) => sum + deleted.length, this.table.size);
    return (rows * clusters) / Math.min(clusters, this.table.cluster.dictionary.size + 1);
  }

  private put(incoming: IncomingState, write: Writer, origin: Origin, rewrite: boolean): void {
    const { table } = this;
    const { batch, index } = incoming;
    const identity = identityAt(batch, index);
    let slot = table.find(identity);
    if (slot !== NO_SLOT && table.uid.read(slot) !== textOf(batch, 'uid', index)) {
      this.removeSlot(slot, origin);
      slot = NO_SLOT;
    }

    let before: ObjectState | undefined;
    let isSameObject = false;
    if (slot === NO_SLOT) {
      slot = table.add(identity);
    } else {
      table.writeEpochs[slot] = this.epoch;
      const version = textOf(batch, 'resourceVersion', index);
      isSameObject = version !== '' && version === table.resourceVersion.read(slot);
      if (isSameObject && !rewrite) return;
      before = this.stateOf(slot);
    }
    write(slot, index);
    table.writeEpochs[slot] = this.epoch;
    this.bodies.set(slot, incoming.body);
    // A relist changes few rows, each of which would keep its whole batch alive in the log.
    const after = origin === 'relist' ? { row: incoming.row, body: incoming.body } : incoming;
    this.logChange(origin, before && new EarlierState(before, after), after);
    if (!isSameObject) table.sequences[slot] = this.log.latest;
  }

  private async sweep(
    { cluster, namespace }: Partition,
    epoch: number,
    origin: Origin,
    signal: AbortSignal,
    spared?: ReadonlySet<string>,
  ): Promise<void> {
    const { table } = this;
    let removed = 0;
    for (let slot = 0; !signal.aborted; slot++) {
      // It is looked up each time, since codes and arrays may change between steps.
      const code = table.cluster.dictionary.codeOf(cluster);
      if (code === undefined) return;
      const { writeEpochs } = table;
      const { codes } = table.cluster;
      while (slot < codes.length && (codes[slot] !== code || writeEpochs[slot]! >= epoch)) slot++;
      if (slot >= codes.length) return;
      if (namespace !== '' && table.namespace.read(slot) !== namespace) continue;
      if (spared?.has(table.namespace.read(slot) ?? '')) continue;
      this.removeSlot(slot, origin);
      if (++removed % ROWS_PER_TURN === 0) await setImmediate().finally(this.holdSlots());
    }
  }

  private removeSlot(slot: number, origin: Origin): void {
    this.logChange(origin, this.stateOf(slot), undefined);
    this.table.remove(slot);
    this.bodies.clear(slot);
  }

  private logChange(
    origin: Origin,
    before: ObjectState | undefined,
    after: ObjectState | undefined,
  ): void {
    this.log.append(origin, before, after);
    this.rowLog.append(origin, before, after);
  }

  private stateOf(slot: number): ObjectState {
    return { row: this.table.read(slot), body: this.bodies.get(slot) };
  }
}
