import { ApiError } from '@/lib/api/errors';
import { LIMITS } from '@/lib/api/limits';
import { onChange, Revision } from '@/lib/async/changes';
import type { Clock } from '@/lib/async/clock';
import { nextTurn } from '@/lib/async/event-loop';
import type { OnDemandWorker } from '@/lib/async/on-demand-worker';
import { Timer } from '@/lib/async/timer';
import type { CachedKind } from '@/lib/cache/cached-kind';
import { apiVersionOf } from '@/lib/kube/reference';
import { NO_VALUES } from '@/lib/kube/values/value-list';
import { type Body, bodiesOf, buffersOf, copiedOut, isSameBody } from '@/lib/storage/bodies/block';
import { Pass } from '@/lib/storage/bodies/pass';
import type { Packed } from '@/lib/storage/columns/packed';
import { pack } from '@/lib/storage/columns/packer';
import type { SharedColumn } from '@/lib/storage/columns/shared-column';
import type { Enricher } from '@/lib/storage/enricher';
import { textOf, type RowBatch } from '@/lib/storage/row-batch';
import { NO_SLOT } from '@/lib/storage/slot-index';
import type { FieldCalls, TypeMeta } from './extract';

export interface FieldContext {
  workers: OnDemandWorker<FieldCalls>[];
  clock: Clock;
  /** A key that nobody has wanted for this long is dropped. */
  idleMs: number;
  /** The limit on the values of one kind's keys. */
  mostBytes: number;
}

interface Kept {
  field: string;
  column: SharedColumn;
  wantedAt: number;
}

/** How long a watch event waits for its values, so that its row is never seen without them. */
const PREFETCH_TIMEOUT_MS = 150;
/** A thread that cannot keep up gets no more than this. Further changes are stored unread, for a pass to take. */
const MOST_PREFETCHES = 8;
/** Each report of progress makes live answers compile again. */
const PROGRESS_GAP_MS = 250;
/** Each pass begins with a scan of the table, and a list brings unread rows all the time. */
const PASS_GAP_MS = 100;
/** Up to this many rows are written through the log, which live windows follow without a new query. */
const MOST_LOGGED = 256;
/** Starting another thread takes as long as reading this many rows. */
const ROWS_PER_THREAD = 5000;
/** So that a thread has its next batch at hand while the main thread writes the last. */
const BATCHES_PER_THREAD = 3;
/** A key that has failed is refused for this long. */
const FAILURE_MS = 60_000;
const MOST_EVICTIONS = 3;

/** The table's field for a key. It is null in a row that has not been read yet. */
export function fieldOfKey(key: string): string {
  return `path:${key}`;
}

/**
 * The columns of one kind that are read from its whole objects, on worker threads, for as long as
 * queries use them. A changed row loses its values unless they came with it, so the unread rows can
 * be read off the table, and there is no queue to overflow.
 */
export class FieldColumns implements Enricher {
  readonly changes = new Revision();
  /** It rises with each write that is not logged, and when a column comes or goes. */
  revision = 0;

  /** The least recently wanted first. */
  private readonly kept = new Map<string, Kept>();
  private readonly failures = new Map<string, ApiError>();
  /** How often each key has been evicted lately. */
  private readonly evictions = new Map<string, number>();
  private readonly progress = new Revision();
  private readonly idleTimer: Timer;
  private isWorking = false;
  private prefetching = 0;
  /** The rows of the newest key's query, which go before all others. */
  private urgent: Uint32Array | undefined;

  constructor(
    private readonly kind: CachedKind,
    private readonly context: FieldContext,
  ) {
    const { clock } = context;
    const { signal } = kind;
    this.idleTimer = new Timer(clock, signal, () => this.dropIdle());
    onChange(this.progress, { gapMs: PROGRESS_GAP_MS, clock, signal }, () => {
      this.changes.raise();
      void this.work();
    });
  }

  /** Starts or keeps the key's column. `rows` gives the slots that the query sees. Throws if the key has failed. */
  want(key: string, rows: () => Uint32Array): void {
    const failure = this.failures.get(key);
    if (failure) throw failure;
    const known = this.kept.get(key);
    this.kept.delete(key);
    this.kept.set(key, { ...(known ?? this.add(key)), wantedAt: this.context.clock.now() });
    if (known) return;
    if (this.kept.size > LIMITS.pathsPerKind) this.evict(this.kept.keys().next().value!);
    this.idleTimer.setWithin(this.context.idleMs);
    this.urgent = rows();
    void this.work();
  }

  /** Whether every row of the kind has been read for the key. */
  isRead(key: string): boolean {
    return this.kept.get(key)?.column.dictionary.totalUses === this.kind.store.table.size;
  }

  /** Whether any row may have a value of the key. */
  mayHaveValues(key: string): boolean {
    const dictionary = this.kept.get(key)?.column.dictionary;
    return dictionary !== undefined && dictionary.size > (dictionary.codeOf(NO_VALUES) ? 1 : 0);
  }

  prefetch(batch: RowBatch): Promise<void> | undefined {
    if (this.kept.size === 0 || this.prefetching >= MOST_PREFETCHES || !batch.deleted.includes(0))
      return undefined;
    const bodies = bodiesOf(batch.blocks);
    const clusters = bodies.map((_, index) => textOf(batch, 'cluster', index));
    const waiting = new AbortController();
    const timeout = this.context.clock.sleep(PREFETCH_TIMEOUT_MS, waiting.signal).then(() => ({}));
    this.prefetching++;
    const reading = this.extract([...this.kept.keys()], bodies, clusters, 0).finally(
      () => this.prefetching--,
    );
    return Promise.race([reading, timeout])
      .then((fields) => void Object.assign(batch.fields, fields))
      .catch(() => undefined)
      .finally(() => waiting.abort());
  }

  prepare({ fields, deleted }: RowBatch): void {
    this.keepWithinLimit();
    const wanted = [...this.kept.values()].map(({ field }) => field);
    // A key that was dropped during the prefetch would get its column back.
    for (const id in fields)
      if (id.startsWith(fieldOfKey('')) && !wanted.includes(id)) delete fields[id];
    if (deleted.includes(0) && wanted.some((field) => !fields[field])) this.progress.raise();
  }

  private add(key: string): Omit<Kept, 'wantedAt'> {
    const { store } = this.kind;
    const field = fieldOfKey(key);
    store.overwrite([], { [field]: pack('shared', []) });
    return { field, column: store.table.sharedColumn(field)! };
  }

  private drop(key: string): void {
    this.kept.delete(key);
    this.kind.store.table.dropColumn(fieldOfKey(key));
    this.revision++;
    this.progress.raise();
  }

  /** A key that keeps coming back is in use, as all the others are, and they would evict each other for ever. */
  private evict(key: string): void {
    const times = (this.evictions.get(key) ?? 0) + 1;
    this.evictions.set(key, times);
    if (times === 1)
      this.context.clock.after(FAILURE_MS, this.kind.signal, () => this.evictions.delete(key));
    if (times < MOST_EVICTIONS) return this.drop(key);
    const limit = `the limit of ${LIMITS.pathsPerKind} field paths that are kept for ${this.kind.info.id}`;
    this.fail(
      key,
      new ApiError(
        'limit-exceeded',
        `${key} cannot be kept, because open views are over ${limit}.`,
      ),
    );
  }

  private dropIdle(): void {
    const { clock, idleMs } = this.context;
    for (const [key, { wantedAt }] of this.kept) {
      const leftMs = wantedAt + idleMs - clock.now();
      if (leftMs > 0) return this.idleTimer.set(leftMs);
      this.drop(key);
    }
  }

  private fail(key: string, error: ApiError): void {
    this.drop(key);
    this.failures.set(key, error);
    this.context.clock.after(FAILURE_MS, this.kind.signal, () => this.failures.delete(key));
  }

  private keepWithinLimit(): void {
    const sizes = [...this.kept].map(([key, { column }]) => ({ key, bytes: column.valueBytes }));
    if (sizes.reduce((sum, { bytes }) => sum + bytes, 0) <= this.context.mostBytes) return;
    this.refuse(sizes.reduce((largest, one) => (one.bytes > largest.bytes ? one : largest)).key);
  }

  private refuse(key: string): void {
    const limit = `${Math.round(this.context.mostBytes / 2 ** 20)} MiB for the field paths of ${this.kind.info.id}`;
    const message = `The values of ${key} are over the limit of ${limit}. Name a smaller field.`;
    this.fail(key, new ApiError('limit-exceeded', message));
  }

  private async work(): Promise<void> {
    if (this.isWorking) return;
    this.isWorking = true;
    const { bodies } = this.kind.store;
    try {
      while (!this.kind.signal.aborted && this.unreadKeys().length > 0) {
        await nextTurn();
        const order = bodies.slotsByBlock(this.nextRows());
        const threads = Math.min(
          this.context.workers.length,
          Math.ceil(order.length / ROWS_PER_THREAD),
        );
        const isLogged = order.length <= MOST_LOGGED;
        const parts = isLogged ? threads : threads * BATCHES_PER_THREAD;
        const each = Math.ceil(order.length / parts);
        const passes = Array.from({ length: parts }, (_, part) => {
          const slots = order.subarray(part * each, (part + 1) * each);
          return new Pass(slots, (slot) => bodies.get(slot), part % threads);
        });
        await Promise.all(passes.map((pass) => this.finish(pass, isLogged)));
        this.changes.raise();
        if (!this.urgent && this.unreadKeys().length > 0)
          await this.context.clock.sleep(PASS_GAP_MS, this.kind.signal);
      }
    } finally {
      this.isWorking = false;
    }
  }

  private unreadKeys(): string[] {
    return [...this.kept.keys()].filter((key) => !this.isRead(key));
  }

  /** A test that is valid until the table next changes. */
  private unreadRows(keys: string[]): (slot: number) => boolean {
    const clusters = this.kind.store.table.cluster.codes;
    const columns = keys.map((key) => this.kept.get(key)!.column.codes);
    return (slot) => clusters[slot]! > 0 && columns.some((codes) => codes[slot] === 0);
  }

  private nextRows(): (slot: number) => boolean {
    const { urgent } = this;
    const { table } = this.kind.store;
    const isUnread = this.unreadRows(this.unreadKeys());
    this.urgent = undefined;
    if (!urgent || urgent.length === table.size) return isUnread;
    const isUrgent = new Uint8Array(table.capacity);
    for (const slot of urgent) isUrgent[slot] = 1;
    return (slot) => isUrgent[slot] === 1 && isUnread(slot);
  }

  /** It stops early for a new key, whose rows are then put in order anew. */
  private async finish(pass: Pass, isLogged: boolean): Promise<void> {
    const { store, signal } = this.kind;
    while (!this.urgent && !signal.aborted) {
      const keys = this.unreadKeys();
      const batch = pass.batch(this.unreadRows(keys));
      if (batch.slots.length === 0) return;
      pass.advance(batch, batch.slots.length);
      const clusters = batch.slots.map((slot) => store.table.cluster.read(slot)!);
      let fields: Record<string, Packed>;
      try {
        fields = await this.extract(keys, batch.bodies, clusters, pass.thread);
      } catch {
        const cause =
          "could not be read, because a worker thread failed; the server's log has the cause.";
        for (const key of keys) this.fail(key, new ApiError('unavailable', `${key} ${cause}`));
        return;
      }
      const slots = batch.slots.map((slot, index) =>
        isSameBody(store.bodies.get(slot), batch.bodies[index]!) ? slot : NO_SLOT,
      );
      if (isLogged) {
        store.enrich(slots, fields, Object.keys(fields));
      } else {
        store.overwrite(slots, fields);
        this.revision++;
        this.progress.raise();
      }
      this.keepWithinLimit();
    }
  }

  /** By field. It leaves out the keys that have been dropped meanwhile. */
  private async extract(
    keys: string[],
    bodies: Body[],
    clusters: string[],
    thread: number,
  ): Promise<Record<string, Packed>> {
    const { info, projections } = this.kind;
    const typeIn = new Map<string, TypeMeta>();
    for (const name of new Set(clusters)) {
      const served = projections.get(name)?.served ?? {
        ...info,
        version: info.versions[0] ?? 'v1',
      };
      typeIn.set(name, { apiVersion: apiVersionOf(served), kind: served.kind });
    }
    const sent = copiedOut(bodies);
    const job = {
      kind: info.id,
      keys,
      mostBytes: this.context.mostBytes,
      bodies: sent,
      types: clusters.map((one) => typeIn.get(one)!),
    };
    const buffers = buffersOf([...new Set(sent.map(({ block }) => block))]);
    const packed = await this.context.workers[thread]!.ask('extract', [job], buffers);
    keys.forEach((key, index) => packed[index] || this.refuse(key));
    return Object.fromEntries(
      keys.flatMap((key, index) => (this.kept.has(key) ? [[fieldOfKey(key), packed[index]!]] : [])),
    );
  }
}
