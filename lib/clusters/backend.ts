import type { Ingest } from '@/lib/ingest/ingest';
import type { Catalog } from '@/lib/sources/catalog';
import type { PluginGate } from '@/lib/sources/credentials/plugin-gate';
import type { UserCredentials } from '@/lib/sources/credentials/user-credentials';
import type { Failure } from '@/lib/sources/source-error';
import type { ClusterClient } from '@/lib/sources/transport/client';
import type { Network } from '@/lib/sources/transport/network';
import type { NamespacePermissions } from './namespace-permissions';
import type { Timings } from './timings';

/** What can be done with a cluster besides caching its objects. It depends on the backend alone. */
export interface Capabilities {
  /** An object can be fetched on request. Otherwise every read is answered from the cache. */
  directReads: boolean;
  writes: boolean;
  logs: boolean;
  /** The cluster can be asked what a user may do. Otherwise only admins may read it. */
  accessReviews: boolean;
  /** The cache holds its Secrets as objects with blanked values, and not just as summaries. */
  wholeSecrets: boolean;
  /** Who may know that the cluster exists. */
  visibleTo: 'everyone' | 'admins';
}

/** What exists only while a cluster is answering. */
export interface Connection {
  /** The id of the ingest thread's client, through which the informers read. */
  ingestClient: number;
  catalog: Catalog;
  /** A cluster without an API server has none of these three. */
  client?: ClusterClient;
  permissions?: NamespacePermissions;
  /** A client with sockets of its own, which close when the signal aborts. */
  openClient?(signal: AbortSignal): ClusterClient;
  /** Aborts when the connection is lost. */
  signal: AbortSignal;
}

export type ConnectionOpener = (signal: AbortSignal) => Omit<Connection, 'catalog' | 'signal'>;

/** How a backend reports to its cluster. */
export interface BackendListener {
  readonly connection: Connection | undefined;
  /** The first attempt to connect has begun. */
  connecting(message: string): void;
  /** The cluster has answered. `open` is called only if there is no connection yet. */
  connected(catalog: Catalog, open: ConnectionOpener): void;
  disconnected(failure: Failure): void;
  /** Another cluster is now at the address, so the resource versions seen so far mean nothing. */
  replaced(message: string): void;
  /** One of the backend's public fields has changed. */
  changed(): void;
}

/** What a backend needs from the process. */
export interface BackendContext extends Network {
  ingest: Ingest;
  gate: PluginGate;
  timings: Timings;
}

/**
 * One way of reaching a cluster. It finds out whether the cluster answers and what it serves.
 * The defaults suit a backend that has no credentials and no discovery of its own.
 */
export abstract class ClusterBackend {
  abstract readonly capabilities: Capabilities;
  /** The address to show, or ''. */
  abstract readonly server: string;
  /** The server's `gitVersion`, or '' if it is not known. */
  version = '';
  /** Why discovery fails although the server answers, or ''. */
  discoveryFailure = '';
  /** True while a fresh answer from discovery is expected. */
  isDiscovering = false;
  /** When the cluster last answered, if it has. */
  lastAnswerAt: number | undefined;
  credentials: UserCredentials | undefined;

  /** Follows the cluster until the signal aborts. It is called once, and never for a paused cluster. */
  abstract start(listener: BackendListener, signal: AbortSignal): void;

  /** Cuts the wait for the next probe short. */
  probeNow(): void {}

  /** Reads discovery again as soon as possible. */
  rediscover(): void {}
}
