import { childController } from '@/lib/async/lifetime';
import type { Catalog } from '@/lib/sources/catalog';
import type { ClusterConfig } from '@/lib/sources/cluster-config';
import type { Failure } from '@/lib/sources/source-error';
import { ApiServerBackend, MisconfiguredBackend } from './api-server-backend';
import type {
  Connection,
  BackendListener,
  ClusterBackend,
  Capabilities,
  ConnectionOpener,
  BackendContext,
} from './backend';
import { EtcdBackend } from './etcd-backend';
import { newStatus, type Status, advance, PAUSED, type StatusUpdate, LIVE } from './status';

export interface ClusterContext extends BackendContext {
  /** Called whenever something that can be read from the cluster has changed. */
  onClusterChange(cluster: Cluster): void;
}

/**
 * One cluster under one configuration. Its backend finds out whether it answers, and this keeps
 * the outcome. Informers run only while there is a connection, so a cluster that is down costs one
 * request for each retry.
 */
export class Cluster {
  /** `live` means connected. Each kind says for itself whether its rows are current. */
  status: Status;
  connection: Connection | undefined;
  /** The last one known, which is kept when the connection is lost. */
  catalog: Catalog | undefined;
  /** Rises when another cluster turns up at its address, as through a reused tunnel. */
  generation = 0;
  readonly backend: ClusterBackend;

  private readonly lifetime: AbortController;
  private readonly versions = new VersionChoice();
  private connectionLifetime: AbortController | undefined;

  constructor(
    public config: ClusterConfig,
    readonly pausedSince: string | undefined,
    private readonly context: ClusterContext,
    signal: AbortSignal,
  ) {
    this.lifetime = childController(signal);
    this.backend = backendOf(config, context);
    if (pausedSince !== undefined) {
      this.status = { ...PAUSED, since: pausedSince };
    } else {
      this.status = newStatus({ state: 'syncing', message: '' }, context.clock);
      this.backend.start(this.listener(), this.lifetime.signal);
    }
  }

  get name(): string {
    return this.config.name;
  }

  get capabilities(): Capabilities {
    return this.backend.capabilities;
  }

  /** The server's `gitVersion`, or '' if it is not known. */
  get version(): string {
    return this.backend.version;
  }

  /** True while a fresh answer from discovery is expected. */
  get isDiscovering(): boolean {
    return this.backend.isDiscovering;
  }

  get needsSignIn(): boolean {
    return !this.connection && (this.backend.credentials?.plugin?.needsSignIn ?? false);
  }

  /** What its credential plugin is saying, such as a link to sign in at. */
  get prompt(): string {
    return this.backend.credentials?.plugin?.prompt ?? '';
  }

  /** From now on the catalog gives these kinds at these versions, and the rest as the cluster prefers. */
  readAt(versions: ReadonlyMap<string, string | undefined>): void {
    const catalog = this.versions.choose(versions);
    if (!catalog || catalog === this.catalog) return;
    this.catalog = catalog;
    if (this.connection) this.connection.catalog = catalog;
    this.context.onClusterChange(this);
  }

  /** Cuts the wait for the next probe short. */
  probeNow(): void {
    this.backend.probeNow();
  }

  signIn(): void {
    if (this.needsSignIn) {
      this.backend.credentials?.plugin?.signIn();
      this.setStatus({ ...this.status, reason: 'SigningIn', message: 'signing in' });
    }
    this.retry();
  }

  retry(): void {
    if (!this.connection) this.backend.credentials?.plugin?.retry();
    this.probeNow();
  }

  rediscover(): void {
    if (this.connection) this.backend.rediscover();
  }

  /** Closes the sockets, which can no longer be trusted, and connects again. */
  reconnect(message: string): void {
    if (!this.connection) return;
    this.connection.client?.disconnect();
    this.disconnect({ code: 'timeout', reason: 'ProcessSuspended', message });
    this.probeNow();
  }

  stop(): void {
    this.lifetime.abort();
  }

  private listener(): BackendListener {
    const connection = (): Connection | undefined => this.connection;
    return {
      get connection() {
        return connection();
      },
      connecting: (message) => this.setStatus({ state: 'syncing', reason: 'Connecting', message }),
      connected: (catalog, open) => this.connect(this.versions.apply(catalog), open),
      disconnected: (failure) => this.disconnect(failure),
      replaced: (message) => {
        this.generation++;
        this.disconnect({ code: 'server', reason: 'ClusterReplaced', message });
      },
      changed: () => this.context.onClusterChange(this),
    };
  }

  private connect(catalog: Catalog, open: ConnectionOpener): void {
    if (this.connection?.catalog === catalog) return;
    if (this.connection) {
      this.connection.catalog = catalog;
    } else {
      this.connectionLifetime = childController(this.lifetime.signal);
      const { signal } = this.connectionLifetime;
      this.connection = { ...open(signal), catalog, signal };
    }
    this.catalog = catalog;
    this.setStatus(LIVE);
  }

  private disconnect({ code, reason, message }: Failure): void {
    this.connectionLifetime?.abort();
    this.connection = undefined;
    const state = this.catalog ? 'stale' : code === 'forbidden' ? 'forbidden' : 'unreachable';
    // A timeout is noticed late, and the data is as old as the last answer.
    const answeredAt = code === 'timeout' && this.catalog ? this.backend.lastAnswerAt : undefined;
    const since = new Date(answeredAt ?? this.context.clock.now()).toISOString();
    this.setStatus({ state, reason, message, since });
  }

  private setStatus(update: StatusUpdate): void {
    this.status = advance(this.status, update, this.context.clock);
    this.context.onClusterChange(this);
  }
}

function backendOf(config: ClusterConfig, context: BackendContext): ClusterBackend {
  if (config.apiServer) return new ApiServerBackend(config.apiServer, context);
  if (config.store) return new EtcdBackend(config.name, config.store);
  return new MisconfiguredBackend(config.problem);
}

/**
 * A cluster's catalog with some kinds at other versions than it prefers. A kind has one cache, so
 * tables, rules and objects all see the version that a pin has asked for.
 */
class VersionChoice {
  private wanted: ReadonlyMap<string, string | undefined> = new Map();
  private last: { discovered: Catalog; changes: string; chosen: Catalog } | undefined;

  /** Undefined before the first discovery. */
  choose(wanted: ReadonlyMap<string, string | undefined>): Catalog | undefined {
    this.wanted = wanted;
    return this.last && this.apply(this.last.discovered);
  }

  /** The same object for as long as it says the same. */
  apply(discovered: Catalog): Catalog {
    const changed = [...this.wanted].flatMap(([id, version]) => {
      const served = discovered.resources.get(id);
      return served && version && version !== served.version
        ? [[id, { ...served, version }] as const]
        : [];
    });
    const changes = JSON.stringify(changed);
    if (this.last?.discovered !== discovered || this.last.changes !== changes) {
      const resources = new Map([...discovered.resources, ...changed]);
      this.last = { discovered, changes, chosen: { ...discovered, resources } };
    }
    return this.last.chosen;
  }
}
