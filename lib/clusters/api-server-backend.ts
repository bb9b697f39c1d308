import { Backoff, jitter } from '@/lib/async/backoff';
import { childController } from '@/lib/async/lifetime';
import { endOfBackoff } from '@/lib/ingest/list-scheduler';
import { textAt } from '@/lib/kube/object';
import { Discovery } from '@/lib/sources/api-server/discovery';
import type { Catalog } from '@/lib/sources/catalog';
import type { ApiServerConfig } from '@/lib/sources/cluster-config';
import type { CredentialProvider } from '@/lib/sources/credentials/credentials';
import { UserCredentials } from '@/lib/sources/credentials/user-credentials';
import { toSourceError } from '@/lib/sources/source-error';
import { ClusterClient } from '@/lib/sources/transport/client';
import {
  type ConnectionOpener,
  type Capabilities,
  type BackendListener,
  ClusterBackend,
  type BackendContext,
} from './backend';
import { NamespacePermissions } from './namespace-permissions';

const CAPABILITIES: Capabilities = {
  directReads: true,
  writes: true,
  logs: true,
  accessReviews: true,
  wholeSecrets: false,
  visibleTo: 'everyone',
};

/** The least time between two probes, so that informers which fail together cause only one. */
const SHORTEST_GAP_MS = 200;

/** Discovery trails a CRD's change slightly, so it is read once more after this long. */
const DISCOVERY_LAG_MS = 1500;

/**
 * A cluster behind an API server, which it probes and whose discovery it keeps fresh. The probe is
 * periodic because a connection that has gone silent gives no other sign.
 */
export class ApiServerBackend extends ClusterBackend {
  readonly capabilities = CAPABILITIES;
  readonly server: string;

  private listener!: BackendListener;
  private signal!: AbortSignal;
  /** Aborting it ends the wait for the next probe. */
  private waiting: AbortController | undefined;
  /** The last answer from discovery. */
  private catalog: Catalog | undefined;
  /** The uid of its kube-system namespace, or null where that cannot be read. */
  private identity: string | null | undefined;
  private discoveryDueAt = 0;
  private isRediscoveryWanted = false;
  /** After a probe is answered with 429, the cluster's lists wait until this time. */
  private backoffUntil = 0;

  constructor(
    private readonly config: ApiServerConfig,
    private readonly context: BackendContext,
  ) {
    super();
    this.server = config.endpoint.server;
  }

  start(listener: BackendListener, signal: AbortSignal): void {
    const { timings, gate, clock } = this.context;
    this.listener = listener;
    this.signal = signal;
    this.lastAnswerAt = clock.now();
    this.credentials = new UserCredentials(this.config.user, {
      gate,
      signal,
      timeoutMs: timings.pluginTimeoutMs,
      onChange: () => listener.changed(),
      onRelease: () => this.probeNow(),
    });
    this.isDiscovering = true;
    listener.connecting('connecting');
    void this.run(this.config.credentials ?? this.credentials);
  }

  override probeNow(): void {
    this.waiting?.abort();
  }

  override rediscover(): void {
    this.isRediscoveryWanted = true;
    this.setDiscovering(true);
    this.probeNow();
  }

  private async run(credentials: CredentialProvider): Promise<void> {
    const { listener, signal } = this;
    const { timings, clock, ingest } = this.context;
    const { endpoint } = this.config;
    const client = new ClusterClient(endpoint, credentials, signal, this.context);
    const discovery = new Discovery(client);
    const backoff = new Backoff(timings.backoff, clock);
    const open: ConnectionOpener = (until) => ({
      client,
      ingestClient: ingest.openClient(endpoint, credentials, until),
      permissions: new NamespacePermissions(client, this.context, () => listener.changed(), until),
      openClient: (lifetime) => new ClusterClient(endpoint, credentials, lifetime, this.context),
    });

    while (!signal.aborted) {
      this.listenForWakeUp();
      let delay: number;
      try {
        await this.probe(client);
        await this.checkIdentity(client);
        this.catalog = await this.discover(discovery);
        signal.throwIfAborted();
        listener.connected(this.catalog, open);
        if (this.backoffUntil > clock.now()) {
          ingest.backOff(listener.connection!.ingestClient, this.backoffUntil);
        }
        backoff.reset();
        delay = Math.min(timings.probeMs, this.discoveryDueAt - clock.now());
      } catch (thrown) {
        if (signal.aborted) return;
        const error = toSourceError(thrown);
        client.disconnect();
        // The informers that failed with it have asked for a probe, and this was that probe.
        if (listener.connection) this.listenForWakeUp();
        listener.disconnected(error);
        const longest = this.catalog ? jitter(timings.reconnectMs) : Infinity;
        delay = Math.max(Math.min(backoff.next(), longest), error.retryAfterMs);
      }
      this.setDiscovering(this.isRediscoveryWanted && listener.connection !== undefined);
      await clock.sleep(Math.min(SHORTEST_GAP_MS, timings.probeMs), signal);
      await clock.sleep(Math.max(delay - SHORTEST_GAP_MS, 0), this.waiting!.signal);
    }
  }

  /** From now on, `probeNow` cuts the next wait short. */
  private listenForWakeUp(): void {
    this.waiting?.abort();
    this.waiting = childController(this.signal);
  }

  private async probe(client: ClusterClient): Promise<void> {
    const { timings, clock } = this.context;
    const request = { path: '/version', silenceMs: timings.probeTimeoutMs, signal: this.signal };
    try {
      const version = textAt(await client.json(request), 'gitVersion');
      if (version !== this.version) this.listener.changed();
      this.version = version;
    } catch (thrown) {
      const error = toSourceError(thrown);
      // A server that hides its version, or is too busy to give it, has still answered.
      if (!['forbidden', 'not-found', 'throttled'].includes(error.code)) throw error;
      if (error.code === 'throttled') this.backoffUntil = endOfBackoff(error, clock);
    }
    this.lastAnswerAt = clock.now();
  }

  /** One cluster's resource versions mean nothing in another, yet a watch from them may succeed. */
  private async checkIdentity(client: ClusterClient): Promise<void> {
    if (this.identity === null) return;
    const identity = await readClusterIdentity(client, this.signal);
    if (this.identity && identity && identity !== this.identity) {
      this.listener.replaced('another cluster now answers at its address');
    }
    if (identity || this.identity === undefined) this.identity = identity;
  }

  private async discover(discovery: Discovery): Promise<Catalog> {
    const { clock, timings } = this.context;
    const { discoveryMs } = timings;
    const isDue = this.isRediscoveryWanted || clock.now() >= this.discoveryDueAt;
    if (this.listener.connection && !isDue) return this.catalog!;
    const wasWanted = this.isRediscoveryWanted;
    this.isRediscoveryWanted = false;
    this.discoveryDueAt = clock.now() + discoveryMs;
    try {
      const catalog = await discovery.refresh(this.signal);
      const isCostly = !discovery.isCheap && catalog.failedGroups.size === 0;
      if (wasWanted) this.discoveryDueAt = clock.now() + Math.min(DISCOVERY_LAG_MS, discoveryMs);
      else if (isCostly) this.discoveryDueAt += 9 * discoveryMs;
      this.setDiscoveryFailure('');
      return catalog;
    } catch (thrown) {
      const { code, message } = toSourceError(thrown);
      const isLost = ['unauthorized', 'unreachable', 'not-found'].includes(code);
      if (!this.catalog || isLost) throw thrown;
      this.setDiscoveryFailure(message);
      return this.catalog;
    }
  }

  private setDiscoveryFailure(message: string): void {
    if (message !== this.discoveryFailure) this.listener.changed();
    this.discoveryFailure = message;
  }

  private setDiscovering(isDiscovering: boolean): void {
    if (isDiscovering !== this.isDiscovering) this.listener.changed();
    this.isDiscovering = isDiscovering;
  }
}

/** A cluster whose configuration does not say how to reach its API server. */
export class MisconfiguredBackend extends ClusterBackend {
  readonly capabilities = CAPABILITIES;
  readonly server = '';

  constructor(private readonly problem: string) {
    super();
  }

  start(listener: BackendListener): void {
    listener.disconnected({ code: 'unreachable', reason: 'Misconfigured', message: this.problem });
  }
}

/**
 * The uid of the kube-system namespace, which lasts as long as its cluster does. Null if the
 * server will not say, and undefined if it could not just now.
 */
async function readClusterIdentity(
  client: ClusterClient,
  signal: AbortSignal,
): Promise<string | null | undefined> {
  try {
    const namespace = await client.json({ path: '/api/v1/namespaces/kube-system', signal });
    return textAt(namespace, 'metadata', 'uid') || null;
  } catch (error) {
    const { code } = toSourceError(error);
    return code === 'forbidden' || code === 'not-found' ? null : undefined;
  }
}
