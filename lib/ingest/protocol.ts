import type { BackoffPolicy } from '@/lib/async/backoff';
import type { Share } from '@/lib/kube/share';
import type { Endpoint } from '@/lib/sources/cluster-config';
import type { Credentials } from '@/lib/sources/credentials/credentials';
import type { EtcdReport, EtcdSpec } from '@/lib/sources/etcd/etcd-store';
import type { SkippedObject } from '@/lib/sources/source';
import type { Failure } from '@/lib/sources/source-error';
import { type Packing, type Block, type Body } from '@/lib/storage/bodies/block';
import type { Partition } from '@/lib/storage/kind-store';
import type { Projection } from '@/lib/storage/projection';
import type { RowBatch } from '@/lib/storage/row-batch';

/** One reflector: a kind in one cluster, or in one namespace of it. */
export interface InformerSpec {
  partition: Partition;
  projection: Projection;
  share: Share;
  /** Of first lists that are equally wanted, the lower goes first. */
  listOrder: number;
  resumeFrom?: string;
  watchable: boolean;
  pollMs: number;
  pollMaxAgeMs: number;
  watchSilenceMs: number;
  backoff: BackoffPolicy;
}

/**
 * The version that one informer's watch has reached once the rows of the same message are applied.
 */
export interface InformerProgress {
  informer: number;
  changes: number;
  version: string | undefined;
  skipped: SkippedObject[];
}

/**
 * What the main thread can ask of the ingest thread. `client` is an id that the main thread
 * chooses.
 */
export interface IngestCalls {
  openClient(client: number, endpoint: Endpoint): void;
  /** Opens one client for all the clusters of an etcd. */
  openEtcd(client: number, spec: EtcdSpec): void;
  probeEtcd(client: number): void;
  closeClient(client: number): void;
  /** The cluster is overloaded, and gets no new list or watch before this time. */
  backOff(client: number, until: number): void;
  openInformer(informer: number, client: number, spec: InformerSpec): void;
  closeInformer(informer: number): void;
  /** Lists of this kind go before others that are waiting, for the next few seconds. */
  prefer(kind: string): void;
  collectGarbage(): void;
  repack(bodies: Body[], packing?: Packing): Block[];
}

/** What the ingest thread can ask of the main thread. */
export interface CacheCalls {
  credentials(client: number): Credentials | { failure: Failure };
  credentialsRejected(client: number, generation: number): void;
  credentialsAccepted(client: number): void;
  etcdReported(client: number, report: EtcdReport): void;
  beginList(informer: number): void;
  stage(informer: number, batch: RowBatch): void;
  commitList(informer: number, version: string, skipped: SkippedObject[]): void;
  /**
   * Watched changes of one kind from many clusters. `informers` has the informer's id for each row.
   */
  apply(batch: RowBatch, informers: number[], progress: InformerProgress[]): void;
  live(informer: number, note: string): void;
  outdated(informer: number, note: string, since: number): void;
  behind(informer: number): void;
  failed(informer: number, failure: Failure, isRoutine: boolean): void;
}
