import type { Caller } from '@/lib/access/caller';
import type { ReadOptions } from '@/lib/gateway/wire/read-options';
import type { Position } from '@/lib/gateway/wire/resource-version';
import { type TableRow } from '@/lib/gateway/wire/table';
import type { ObjectIdentity } from '@/lib/kube/reference';
import type { ListItem } from '@/lib/query/list-snapshot';
import type { Body } from '@/lib/storage/bodies/block';
import type { Completeness } from './completeness';
import type { ResourceRead, ReadSpec } from './resource-read';

/** An object from the cache. Its body is JSON if it has come from another replica. */
export interface CachedObject extends Omit<ListItem, 'body'> {
  body: Body | string;
  /** Given on request, unless the object has changed since its list began. */
  row?: TableRow;
}

export type Selectors = Pick<ReadOptions, 'labelSelector' | 'fieldSelector'>;

export type PageOptions = Selectors &
  Pick<ReadOptions, 'resourceVersion' | 'isExact' | 'limit' | 'continueToken'> & {
    /** Asks for the objects' rows. With `only`, an object that has one may lack its body. */
    rows?: 'also' | 'only';
  };

export interface WatchEvent extends CachedObject {
  type: 'ADDED' | 'MODIFIED' | 'DELETED';
}

/** One page of a list. All pages show the same moment, however long the client takes. */
export interface Page {
  position: Position;
  size: number;
  /** Absent on the last page. */
  rest?: { token: string; size: number };
  completeness: Completeness;
  /** In order. Each batch is read only when the last has been taken. */
  batches: AsyncIterable<CachedObject[]> | Iterable<CachedObject[]>;
}

export interface WatchOptions extends Selectors {
  from: Position;
  lifeMs: number;
}

/**
 * The next changes of a watch. A quiet watch yields some without events, from which bookmarks are
 * made.
 */
export interface Changes {
  events: WatchEvent[];
  /** Once these events are sent, the client has had every change up to here. */
  bookmarkAt?: Position;
}

/** An object as its cluster has returned it from a write or a get. */
export interface WrittenObject extends ObjectIdentity {
  kind: string;
  uid: string;
  resourceVersion: string;
  /** What the cache is to show before the answer goes out. */
  awaited?: 'version' | 'mark' | 'absence';
}

/** What /k8s reads: this replica's store, or those of all shards. Refusals are StatusErrors. */
export interface Cache {
  /** Whether every shard that is needed to answer for one cluster from the cache is available. */
  hasAllShards(spec: ReadSpec, caller: Caller): Promise<boolean>;
  /** The objects that have the route's name, no older than the version. */
  find(
    read: ResourceRead,
    version: string,
  ): Promise<{ found: CachedObject[]; completeness: Completeness }>;
  page(read: ResourceRead, options: PageOptions, signal: AbortSignal): Promise<Page>;
  /** The position of a resource version, or the latest if none is given. */
  position(
    read: ResourceRead,
    version: string,
  ): Promise<{ position: Position; completeness: Completeness }>;
  /** It starts to queue changes when it is called, not when it is first read. */
  watch(read: ResourceRead, options: WatchOptions, signal: AbortSignal): AsyncIterable<Changes>;
  /** Waits for the cache to show a write, and gives the object's position if the cache has that version. */
  readYourWrite(written: WrittenObject, caller: Caller): Promise<Position | undefined>;
}
