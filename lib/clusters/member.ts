import { Backoff, jitter } from '@/lib/async/backoff';
import { systemClock } from '@/lib/async/clock';
import { childController } from '@/lib/async/lifetime';
import type { Ingest } from '@/lib/ingest/ingest';
import { endOfRest } from '@/lib/ingest/list-scheduler';
import { textAt } from '@/lib/kube/object';
import type { Catalog } from '@/lib/sources/catalog';
import type { ClusterConfig, ClusterConnection, StoreView } from '@/lib/sources/cluster-config';
import type { PluginGate } from '@/lib/sources/credentials/plugin-gate';
import { UserCredentials } from '@/lib/sources/credentials/user-credentials';
import { readClusterIdentity } from '@/lib/sources/member/cluster-identity';
import { Discovery } from '@/lib/sources/member/discovery';
import { toSourceError, type Failure } from '@/lib/sources/source-error';
import { MemberClient } from '@/lib/sources/transport/client';
import { NamespacePermissions } from './namespace-permissions';
import { advance, newStatus, type Status } from './status';
import type { Timings } from './timings';
import { VersionChoice } from './version-choice';

export interface MemberContext {
  ingest: Ingest;
  gate: PluginGate;
  timings: Timings;
  /** Anything that a member shows has changed. */
  onMemberChange(member: Member): void;
}

/** What exists only while the cluster is in contact. */
export interface Contact {
  link: number;
  catalog: Catalog;
  /** A cluster of a shared store has neither of these. */
  client?: MemberClient;
  permissions?: NamespacePermissions;
  signal: AbortSignal;
}

/** However many informers fail together, they cause one probe. */
const SHORTEST_GAP_MS = 200;

/** Discovery trails a CRD's change slightly, so it is read once more after this long. */
const DISCOVERY_LAG_MS = 1500;

/**
 * Contact with one cluster under one configuration: it probes the server and keeps discovery
 * fresh. Informers run only while it is in contact, so a dead cluster costs one request for each retry.
 * A cluster of a shared store sends nothing itself, and mirrors what the store has found.
 */
export class Member {
  /** `live` means in contact; whether the rows are current is for each kind to say. */
  status: Status;
  contact: Contact | undefined;
  /** The last that was known, which outlives contact. */
  catalog: Catalog | undefined;
  version = '';
  /** Rises when another cluster turns up at its address, as through a reused tunnel. */
  incarnation = 0;
  /** Discovery fails, though the server answers. */
  discoveryFailure = '';
  /** A fresh answer from discovery is on its way. */
  isDiscovering = false;
  credentials: UserCredentials | undefined;

  private readonly lifetime: AbortController;
  private readonly versions = new VersionChoice();
  private contactLifetime: AbortController | undefined;
  private waiting: AbortController | undefined;
  private lastAnswerAt = new Date();
  /** The uid of its kube-system namespace, or null where that cannot be read. */
  private identity: string | null | undefined;
  private discoveryDueAt = 0;
  private isRediscoveryWanted = false;
  /** It was too busy for a probe, so its lists wait until then. */
  private restUntil = 0;

  constructor(
    public config: ClusterConfig,
    readonly pausedSince: string | undefined,
    private readonly context: MemberContext,
    signal: AbortSignal,
  ) {
    this.lifetime = childController(signal);
    if (pausedSince !== undefined) {
      this.status = { state: 'paused', message: 'paused; nothing is sent', since: pausedSince };
    } else if (config.store) {
      this.status = newStatus('syncing', 'reading etcd');
      config.store.follow(config.name, (view) => this.mirror(view), this.lifetime.signal);
    } else if (!config.connection) {
      this.status = newStatus('unreachable', config.problem);
    } else {
      this.status = newStatus('syncing', 'connecting');
      this.isDiscovering = true;
      void this.run(config.connection);
    }
  }

  get name(): string {
    return this.config.name;
  }

  get needsSignIn(): boolean {
    return !this.contact && (this.credentials?.plugin?.needsSignIn ?? false);
  }

  /** What its credential plugin is saying, such as a link to sign in at. */
  get prompt(): string {
    return this.credentials?.plugin?.prompt ?? '';
  }

  /** Its catalog gives these kinds at these versions from now on, and the rest as it prefers. */
  readAt(versions: ReadonlyMap<string, string | undefined>): void {
    const catalog = this.versions.choose(versions);
    if (!catalog || catalog === this.catalog) return;
    this.catalog = catalog;
    if (this.contact) this.contact.catalog = catalog;
    this.context.onMemberChange(this);
  }

  /** Cuts the wait for the next probe short. */
  probeNow(): void {
    this.waiting?.abort();
    this.config.store?.probeNow();
  }

  signIn(): void {
    if (this.needsSignIn) {
      this.credentials?.plugin?.signIn();
      this.setStatus({ ...this.status, message: 'signing in' });
    }
    this.retry();
  }

  retry(): void {
    if (!this.contact) this.credentials?.plugin?.retry();
    this.probeNow();
  }

  rediscover(): void {
    if (!this.contact?.client) return;
    this.isRediscoveryWanted = this.isDiscovering = true;
    this.probeNow();
  }

  /** Gives up the connections, which are no longer to be trusted, and connects again. */
  reconnect(message: string): void {
    if (!this.contact) return;
    this.contact.client?.disconnect();
    this.lose({ reason: 'timeout', message });
    this.probeNow();
  }

  stop(): void {
    this.lifetime.abort();
  }

  private async run({ endpoint, user, credentials: lent }: ClusterConnection): Promise<void> {
    const { timings, gate } = this.context;
    const { signal } = this.lifetime;
    this.credentials = new UserCredentials(user, {
      gate,
      signal,
      timeoutMs: timings.pluginTimeoutMs,
      onChange: () => this.context.onMemberChange(this),
      onRelease: () => this.probeNow(),
    });
    const credentials = lent ?? this.credentials;
    const client = new MemberClient(endpoint, credentials, signal);
    const discovery = new Discovery(client);
    const backoff = new Backoff(timings.backoff);

    while (!signal.aborted) {
      this.listenForWakeUp();
      let delay: number;
      try {
        await this.probe(client);
        await this.checkIdentity(client);
        const catalog = await this.discover(discovery);
        signal.throwIfAborted();
        this.keepContact(catalog, client, (until) =>
          this.context.ingest.openLink(endpoint, credentials, until),
        );
        if (this.restUntil > Date.now())
          this.context.ingest.restLink(this.contact!.link, this.restUntil);
        backoff.reset();
        delay = Math.min(timings.probeMs, this.discoveryDueAt - Date.now());
      } catch (thrown) {
        if (signal.aborted) return;
        const error = toSourceError(thrown);
        client.disconnect();
        // The informers that failed with it have asked for a probe, and this was that probe.
        if (this.contact) this.listenForWakeUp();
        this.lose(error);
        const longest = this.catalog ? jitter(timings.reconnectMs) : Infinity;
        delay = Math.max(Math.min(backoff.next(), longest), error.retryAfterMs);
      }
      this.isDiscovering = this.isRediscoveryWanted && this.contact !== undefined;
      await systemClock.sleep(Math.min(SHORTEST_GAP_MS, timings.probeMs), signal);
      await systemClock.sleep(Math.max(delay - SHORTEST_GAP_MS, 0), this.waiting!.signal);
    }
  }

  private mirror({ link, incarnation, failure, catalog }: StoreView): void {
    if (this.identity && incarnation !== this.identity) {
      this.incarnation++;
      this.lose({ reason: 'server', message: 'etcd has been restored or replaced' });
    }
    this.identity = incarnation;
    if (failure) {
      this.lastAnswerAt = new Date(failure.since);
      if (failure.message !== this.status.message) this.lose(failure);
    } else if (catalog) {
      this.keepContact(this.versions.apply(catalog), undefined, () => link);
    }
  }

  /** From now on, `probeNow` cuts the next wait short. */
  private listenForWakeUp(): void {
    this.waiting?.abort();
    this.waiting = childController(this.lifetime.signal);
  }

  private async probe(client: MemberClient): Promise<void> {
    const { signal } = this.lifetime;
    const silenceMs = this.context.timings.probeTimeoutMs;
    try {
      const version = textAt(
        await client.json({ path: '/version', silenceMs, signal }),
        'gitVersion',
      );
      if (version !== this.version) this.context.onMemberChange(this);
      this.version = version;
    } catch (thrown) {
      const error = toSourceError(thrown);
      // A server that hides its version, or is too busy to give it, has still answered.
      if (!['forbidden', 'not-found', 'throttled'].includes(error.reason)) throw error;
      if (error.reason === 'throttled') this.restUntil = endOfRest(error);
    }
    this.lastAnswerAt = new Date();
  }

  /** Versions of one cluster mean nothing in another, yet a watch from them may well succeed. */
  private async checkIdentity(client: MemberClient): Promise<void> {
    if (this.identity === null) return;
    const identity = await readClusterIdentity(client, this.lifetime.signal);
    if (this.identity && identity && identity !== this.identity) {
      this.incarnation++;
      this.lose({ reason: 'server', message: 'another cluster now answers at its address' });
    }
    if (identity || this.identity === undefined) this.identity = identity;
  }

  private async discover(discovery: Discovery): Promise<Catalog> {
    const isDue = this.isRediscoveryWanted || Date.now() >= this.discoveryDueAt;
    if (this.contact && !isDue) return this.contact.catalog;
    const { discoveryMs } = this.context.timings;
    const wasWanted = this.isRediscoveryWanted;
    this.isRediscoveryWanted = false;
    this.discoveryDueAt = Date.now() + discoveryMs;
    try {
      const catalog = this.versions.apply(await discovery.refresh(this.lifetime.signal));
      const isCostly = !discovery.isCheap && catalog.failedGroups.size === 0;
      if (wasWanted) this.discoveryDueAt = Date.now() + Math.min(DISCOVERY_LAG_MS, discoveryMs);
      else if (isCostly) this.discoveryDueAt += 9 * discoveryMs;
      this.noteDiscoveryFailure('');
      return catalog;
    } catch (thrown) {
      const { reason, message } = toSourceError(thrown);
      if (!this.catalog || ['unauthorized', 'unreachable', 'not-found'].includes(reason))
        throw thrown;
      this.noteDiscoveryFailure(message);
      return this.catalog;
    }
  }

  private noteDiscoveryFailure(message: string): void {
    if (message !== this.discoveryFailure) this.context.onMemberChange(this);
    this.discoveryFailure = message;
  }

  private keepContact(
    catalog: Catalog,
    client: MemberClient | undefined,
    openLink: (until: AbortSignal) => number,
  ): void {
    if (this.contact?.catalog === catalog) return;
    const changed = (): void => this.context.onMemberChange(this);
    if (this.contact) {
      this.contact.catalog = catalog;
    } else {
      const { signal } = (this.contactLifetime = childController(this.lifetime.signal));
      const permissions =
        client && new NamespacePermissions(client, this.context.timings, changed, signal);
      this.contact = { link: openLink(signal), client, catalog, permissions, signal };
    }
    this.catalog = catalog;
    this.status = advance(this.status, newStatus('live'));
    changed();
  }

  private lose({ reason, message }: Failure): void {
    this.contactLifetime?.abort();
    this.contact = undefined;
    const state = this.catalog ? 'stale' : reason === 'forbidden' ? 'forbidden' : 'unreachable';
    // Silence is noticed late; the data is as old as the last answer.
    const since = reason === 'timeout' && this.catalog ? this.lastAnswerAt : new Date();
    this.setStatus({ state, message, since: since.toISOString() });
  }

  private setStatus(status: Status): void {
    this.status = advance(this.status, status);
    this.context.onMemberChange(this);
  }
}
