import type { Share } from '@/lib/kube/share';
import type { Failure } from '@/lib/sources/source-error';
import type { BackoffPolicy } from '@/lib/sources/backoff';
import type { Endpoint } from '@/lib/sources/cluster-config';
import type { Credentials } from '@/lib/sources/credentials/credentials';
import type { EtcdReport, EtcdSpec } from '@/lib/sources/etcd/etcd-store';
import type { SkippedObject } from '@/lib/sources/source';
import type { Block, Body } from '@/lib/storage/bodies/block';
import type { Partition } from '@/lib/storage/kind-store';
import type { Projection } from '@/lib/storage/projection';
import type { RowBatch } from '@/lib/storage/row-batch';

/** One reflector: a kind in one cluster, or in one namespace of it. */
export interface FeedSpec {
  partition: Partition;
  projection: Projection;
  share: Share;
  resumeFrom?: string;
  watchable: boolean;
  pollMs: number;
  pollMaxAgeMs: number;
  watchSilenceMs: number;
  backoff: BackoffPolicy;
}

/** How far one feed's watch has come with the rows of the same message. */
export interface FeedProgress {
  feed: number;
  changes: number;
  version: string | undefined;
  skipped: SkippedObject[];
}

/** What the main thread can ask of the ingest thread. A link is a client for one member. */
export interface IngestCalls {
  openLink(link: number, endpoint: Endpoint): void;
  /** A link for all the clusters of one etcd. */
  openEtcd(link: number, spec: EtcdSpec): void;
  probeEtcd(link: number): void;
  closeLink(link: number): void;
  /** The member is overloaded, and gets no new list or watch before this time. */
  restLink(link: number, until: number): void;
  openFeed(feed: number, link: number, spec: FeedSpec): void;
  closeFeed(feed: number): void;
  /** Lists of this kind go before others that are waiting. */
  prefer(kind: string): void;
  repack(bodies: Body[]): Block[];
}

/** What the ingest thread can ask of the main thread. */
export interface CacheCalls {
  credentials(link: number): Credentials | { failure: Failure };
  credentialsRejected(link: number, generation: number): void;
  credentialsAccepted(link: number): void;
  etcdReported(link: number, report: EtcdReport): void;
  beginList(feed: number): void;
  stage(feed: number, batch: RowBatch): void;
  commitList(feed: number, version: string, skipped: SkippedObject[]): void;
  /** Watched changes of one kind from many clusters. `feeds` says whose each row is. */
  apply(batch: RowBatch, feeds: number[], progress: FeedProgress[]): void;
  live(feed: number, note: string): void;
  outdated(feed: number, note: string, since: number): void;
  behind(feed: number): void;
  failed(feed: number, failure: Failure, isRoutine: boolean): void;
}
