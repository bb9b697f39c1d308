import type { Caller } from '@/lib/access/caller';
import type { ReadOptions } from '@/lib/gateway/wire/read-options';
import type { Position } from '@/lib/gateway/wire/resource-version';
import type { ObjectIdentity } from '@/lib/kube/reference';
import type { Completeness } from './completeness';
import type { WatchEvent } from './events';
import type { Reading, Subject } from './reading';
import type { Held } from './snapshot';

export type Selectors = Pick<ReadOptions, 'labelSelector' | 'fieldSelector'>;

export type PageOptions = Selectors &
  Pick<ReadOptions, 'resourceVersion' | 'isExact' | 'limit' | 'continueToken'>;

/** Some of a list. Every page of it is of one moment, however long the client takes. */
export interface Page {
  position: Position;
  size: number;
  /** Absent on the last page. */
  rest?: { token: string; size: number };
  completeness: Completeness;
  /** In order. Each batch is read only when the last has been taken. */
  batches: AsyncIterable<Held[]> | Iterable<Held[]>;
}

export interface WatchOptions extends Selectors {
  from: Position;
  lifeMs: number;
}

/** The next changes, if any. There is one at least each second. */
export interface Changes {
  events: WatchEvent[];
  /** How far the client has been told everything, once it has been sent these. */
  vouchedFor?: Position;
}

/** What a member has answered about one object. */
export interface Echo extends ObjectIdentity {
  kind: string;
  uid: string;
  resourceVersion: string;
  /** What the cache is to show before the answer goes out. */
  awaited?: 'version' | 'mark' | 'absence';
}

/** What /k8s reads: this replica's store, or those of all shards. Refusals are StatusErrors. */
export interface Cache {
  /** Whether one cluster's own address can do without the cluster, as far as the shards go. */
  hasAllShards(subject: Subject, caller: Caller): Promise<boolean>;
  /** The objects that have the route's name, no older than the version. */
  find(reading: Reading, version: string): Promise<{ found: Held[]; completeness: Completeness }>;
  page(reading: Reading, options: PageOptions, signal: AbortSignal): Promise<Page>;
  /** What a version stands for, or else the present. */
  position(
    reading: Reading,
    version: string,
  ): Promise<{ position: Position; completeness: Completeness }>;
  /** It takes its place in the log at once, and need not be read at once. */
  watch(reading: Reading, options: WatchOptions, signal: AbortSignal): AsyncIterable<Changes>;
  /** Where the cache has the object at that version, if it does. */
  echo(echo: Echo, caller: Caller): Promise<Position | undefined>;
}
