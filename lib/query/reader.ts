import type { Scope } from '@/lib/access/scope';
import type { Coverage } from '@/lib/api/coverage';
import type { KindInfo } from '@/lib/api/features/fleet';
import { type Cell, type Health, type HealthStatus, HEALTH_STATUSES } from '@/lib/api/window';
import type { KindSchema } from '@/lib/cache/kind-schema';
import type { Extent } from '@/lib/cache/registries/union';
import type { ObjectIdentity } from '@/lib/kube/reference';
import type { Body } from '@/lib/storage/bodies/block';
import type { EventLog } from '@/lib/storage/event-log';
import type { Projection } from '@/lib/storage/projection';
import {
  healthFrom,
  type Value,
  type BaseRow,
  type StoredRow,
  type Storage,
} from '@/lib/storage/row';
import type { Field } from './field';
import type { Filter } from './filter';
import type { ListSnapshot } from './list-snapshot';
import type { Order } from './order';
import type { Coded } from './select/coded';

/** One field of every row. */
export interface ColumnReader<Type> {
  read(slot: number): Type;
}

/** A field whose values repeat. Two rows have the same code if they have the same value. */
export interface SharedColumnReader extends ColumnReader<string | null> {
  code(slot: number): number;
}

/**
 * The rows of one kind that one caller may see. Nothing here returns any other row.
 *
 * A row is named by its slot, a small number. A slot names the same row only until the table next
 * changes, so none may be kept across an `await` without `holdSlots`.
 */
export interface Rows {
  /** Every slot is below this, so an array of this length can be indexed by slot. */
  readonly slotCount: number;

  /** The rows that pass all of the filters, in ascending slots. The array may be shared: do not change it. */
  select(...filters: Filter[]): Uint32Array;
  /** Those of the slots that pass the filter. They are written to `into`, which by default is `slots` itself. */
  narrow(slots: Uint32Array, filter: Filter, into?: Uint32Array): Uint32Array;
  find(identity: ObjectIdentity): number | undefined;
  /** The rows that have these ranks in an order, unsorted. It sorts none of the others. */
  pick(order: Order, slots: Uint32Array, from: number, to: number): number[];
  /** The row at each of these ascending ranks. */
  pickRanks(order: Order, slots: Uint32Array, ranks: number[]): number[];

  get(slot: number): StoredRow;
  /** The object's JSON, still compressed. Unlike a slot, it can be kept. */
  body(slot: number): Body;
  /** Quicker than `get` where few fields are needed. A field that no row has reads as null. */
  column<Id extends keyof BaseRow>(field: Id): ColumnReader<BaseRow[Id]>;
  column(field: string): ColumnReader<Value>;
  sharedColumn(field: string): SharedColumnReader;
  storageOf(field: string): Storage | undefined;

  /** A field of these rows as small numbers. It is valid until the next read. */
  coded(field: Field, slots: Uint32Array): Coded;
  /** A field of numbers for these rows, with NaN for no value. It is valid until the next read. */
  numbers(field: Field, slots: Uint32Array): Float64Array;
  /** How many of these rows have each value. A row counts once for each value of a list. */
  countBy(field: Field, slots: Uint32Array): [value: Cell, count: number][];
  /** For each value of the shared field `by`, the sum of what the values of the shared field `of` weigh. */
  sumBy(
    by: string,
    slots: Uint32Array,
    of: string,
    weigh: (value: string | null) => number,
  ): Map<string, number>;
}

/** One kind as one caller may see it. Reading has no effect: `Readers.start` starts the informers. */
export interface KindReader extends Rows {
  readonly kind: Omit<KindInfo, 'clusters'>;
  readonly schema: KindSchema;
  /** The clusters that the read is about, including those in which the caller may see nothing. */
  readonly clusters: string[];
  /** The namespaces that it is about. None means all. */
  readonly namespaces: string[];
  readonly scope: Scope;
  /** The present, for filters and cells that depend on the time. */
  readonly openedAt: number;
  /** How far the rows can be trusted at this moment, including the fields that enrichers fill. */
  coverage(): Coverage;
}

/** A reader of the cache, whose rows go on changing. */
export interface LiveReader extends KindReader {
  /** It is cached from every cluster whether or not anyone looks. */
  readonly isCachedByDefault: boolean;
  /** Readers of one cache that have equal keys see the same rows. */
  readonly key: string;
  /** These two have the changes of all rows. Pass each through `isVisible`. */
  readonly objectLog: ChangeLog;
  readonly rowLog: ChangeLog;
  /** How often rows have been moved to other slots. */
  readonly moves: number;
  isVisible(row: RowPlace): boolean;
  /** Whether a slot that was held has a visible row now. */
  has(slot: number): boolean;
  /** Keeps every row in its slot until the returned function is called. Rows can still be deleted. */
  holdSlots(): () => void;
  /** The place in `objectLog` of the object's last change. */
  sequenceOf(slot: number): number;
  /** These rows in the order in which their bodies are quickest to unpack. */
  inBlockOrder(isWanted: (slot: number) => boolean): Uint32Array;
  /** The matching objects as they are now, for a list that is sent in pages. */
  snapshot(filter: Filter): ListSnapshot;

  /** The coverage of an answer that has only the objects, and nothing from an enricher. */
  objectCoverage(): Coverage;
  /** Whether this cluster's first list has completed, even if it is now stale. */
  hasList(cluster: string): boolean;
  /** The same for each namespace of the read, one of which may have just been added to a registry. */
  hasListOfNamespaces(cluster: string): boolean;
  /** What the registries select of the kind in this cluster. */
  extentIn(cluster: string): Extent;
  /** How this cluster's objects are turned into rows, once that is known. */
  projectionOf(cluster: string): Projection | undefined;
  /** Whether a cluster whose CRD has not been read yet may still add columns. */
  isSchemaPending(): boolean;
}

export type ChangeLog = Pick<EventLog, 'epoch' | 'latest' | 'since' | 'changes'>;

/** The fields that decide who may see a row, and which shard has it. */
export type RowPlace = Pick<BaseRow, 'cluster' | 'namespace' | 'uid'>;

/** The field that holds the cells of the column with this id, or '' if the kind has no such column. */
export function fieldOf({ schema }: Pick<KindReader, 'schema'>, columnId: string): string {
  return schema.columns.find(({ column }) => column.id === columnId)?.field ?? '';
}

export function healthAt(rows: Rows, slot: number): Health | null {
  return healthFrom(rows.column('health').read(slot), rows.column('healthMessage').read(slot));
}

/** 0 is the worst. A row without health ranks with the healthy. */
export function healthRankAt(rows: Rows, slot: number): number {
  return HEALTH_STATUSES.indexOf((rows.column('health').read(slot) ?? 'Healthy') as HealthStatus);
}
