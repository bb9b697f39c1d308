import type { Change, ChangeType, Gap, Histogram } from '@/lib/api/features/changes';
import type { Health } from '@/lib/api/window';
import type { ObjectIdentity } from '@/lib/kube/reference';
import type { Body } from '@/lib/storage/bodies/block';

/** What an entry is about. */
export interface ChangedObject extends ObjectIdentity {
  kind: string;
  uid: string;
  workload: string | null;
  /** Its own `Kind/name`, which is how the objects that it owns refer to it. */
  title: string;
}

/** Something that the main thread saw in a log, with what the worker needs to describe it. */
export type DetectedChange = ChangedObject & { at: number; late: boolean } & ChangeDetails;

export type ChangeDetails = (
  | { type: 'created' }
  | { type: 'updated' }
  | { type: 'deleted'; apiVersion: string }
  | { type: 'health'; from: Health; to: Health }
  | { type: 'warning'; reason: string; message: string; source: string; eventNamespace: string }
) & { before?: Body; after?: Body };

export function bodiesIn({ before, after }: DetectedChange): Body[] {
  return [before, after].filter((body) => body !== undefined);
}

/** Changes that were seen and not kept. An empty cluster stands for all. */
export interface Loss {
  cluster: string;
  from: number;
  to: number;
  cause: string;
}

/** One kind in one cluster. An empty kind stands for all that are cached from the start. */
export type Watch = [cluster: string, kind: string];

export interface Delivery {
  /** Every change before this time has been delivered, or is among the losses. */
  at: number;
  /** How many shards there are. */
  shards: number;
  detectedChanges: DetectedChange[];
  losses: Loss[];
  /** In order, each watch that has begun or ended. */
  transitions: { watch: Watch; at: number; isWatched: boolean }[];
}

/** Where the caller may read: by kind, each cluster with all or some of its namespaces. */
export type Grants = 'all' | [kind: string, cluster: string, namespaces: 'all' | string[]][];

export interface ArchiveQuery {
  kind: string;
  /** Without a `kind`: the kinds that count as a gap even where they were never watched. */
  defaultKinds: string[];
  /** The clusters whose gaps are wanted. With `isNarrowed`, only their entries are wanted too. */
  clusters: string[];
  isNarrowed: boolean;
  namespaces: string[];
  name: string;
  workload: string;
  words: string[];
  types: ChangeType[];
  owned: boolean;
  since: number | undefined;
  until: number | undefined;
  now: number;
  offset: number;
  limit: number;
  /** Only the sort keys of about this many evenly spaced entries are wanted. */
  samples?: number;
  grants: Grants;
}

export interface ArchiveResult {
  items: Change[];
  keys: [at: number, id: number][];
  total: number;
  histogram: Histogram;
  gaps: Gap[];
  /**
   * The CRDs of the gaps' kinds that have an entry, which shows that the cluster had them.
   * `deletedAt` is there if the last entry is of the CRD's deletion.
   */
  definitions: { cluster: string; name: string; deletedAt?: number }[];
}

export interface ArchiveOptions {
  folder: string;
  maxAgeMs: number;
  maxBytes: number;
}

/** The result of a call that can fail because of the disk or the file. */
export type Attempt<Value> = { value: Value } | { failure: string };

export interface WorkerCalls {
  open(options: ArchiveOptions): void;
  /** Returns why history is paused, or ''. */
  deliver(delivery: Delivery): string;
  find(question: ArchiveQuery): Attempt<ArchiveResult>;
  kinds(): Attempt<string[]>;
  objectOf(id: number, grants: Grants): Attempt<string | undefined>;
  purge(): Attempt<null>;
  close(): void;
}
