import { systemClock } from '@/lib/async/clock';
import type { Fleet } from '@/lib/cache/fleet';
import { isKarmada } from './hub-templates';
import { hubSource } from '@/lib/clusters/cluster-source';
import { Mirror } from '@/lib/clusters/mirror';
import type { KubeObject } from '@/lib/kube/object';
import type { ClusterConfig, ApiServerConfig } from '@/lib/sources/cluster-config';
import type { CredentialProvider } from '@/lib/sources/credentials/credentials';
import { SourceError, toSourceError } from '@/lib/sources/source-error';
import {
  descriptionOf,
  directAccessOf,
  directConnection,
  KARMADA_CLUSTERS,
  proxiedConnection,
} from './member-config';
import { MemberSecret, SECRET_LIFETIME_MS } from './member-secret';

export interface HubMembersOptions {
  fleet: Fleet;
  hub: string;
  /** Every member is reached through the hub, even one that has an address and a Secret. */
  usesProxy: boolean;
  onChange(): void;
  signal: AbortSignal;
}

interface Known {
  object: KubeObject;
  /** Its direct access as text, and its Secret, which lasts for as long as that is the same. */
  access: string;
  secret: MemberSecret | undefined;
  /** Undefined until its Secret has first been asked for. */
  way?: 'proxy' | { apiServer: ApiServerConfig } | { problem: string };
  dueAt: number;
}

const RETRY_MS = 2000;

/** The Cluster objects of a Karmada hub, as clusters of the fleet. */
export class HubMembers {
  private readonly known = new Map<string, Known>();
  private isListed = false;
  private readonly mirror: Mirror;
  private readonly hubCredentials: CredentialProvider;

  constructor(private readonly options: HubMembersOptions) {
    const { fleet, hub, onChange, signal } = options;
    const source = hubSource(fleet, hub, KARMADA_CLUSTERS);
    this.mirror = new Mirror(source, (objects) => this.follow(objects), onChange, signal);
    const own = (): CredentialProvider | undefined => fleet.clusters.find(hub)?.backend.credentials;
    this.hubCredentials = {
      get: () =>
        own()?.get() ??
        Promise.reject(new SourceError('unreachable', 'its hub is paused or broken')),
      rejected: (generation) => own()?.rejected(generation),
      accepted: () => own()?.accepted(),
    };
    systemClock.every(RETRY_MS, signal, () => this.readDueSecrets());
  }

  /** The hub is still being asked who its members are, or how to reach them. */
  get isSettling(): boolean {
    return (
      this.mirror.status.state === 'syncing' || [...this.known.values()].some(({ way }) => !way)
    );
  }

  /** Why some members may be missing, if they may. A hub without Karmada simply has none. */
  get warning(): string | undefined {
    const { state, message } = this.mirror.status;
    if (state === 'live' || state === 'absent') return undefined;
    const trouble = state === 'stale' ? 'may be out of date' : 'are not known';
    return `The members of the hub "${this.options.hub}" ${trouble}: ${message}.`;
  }

  /** `hub` is the hub's own configuration, as it is now. */
  configs(hub: ClusterConfig | undefined): ClusterConfig[] {
    const { fleet, hub: name } = this.options;
    const { state, message } = this.mirror.status;
    if (!this.isListed && !['syncing', 'absent'].includes(state) && isKarmada(fleet, name)) {
      // It stands for them all, so that no answer passes as complete without them.
      const problem = `the hub's members are not known: ${message}; see --hub-members`;
      return [{ name: `members of ${name}`, origin: `hub ${name}`, problem }];
    }
    return [...this.known.values()].map(({ object, way }): ClusterConfig => {
      const description = descriptionOf(object, this.options.hub);
      if (way !== 'proxy') return { ...description, ...(way ?? { problem: 'reading its Secret' }) };
      if (!hub?.apiServer)
        return { ...description, problem: "its hub's context is gone or broken" };
      const apiServer = proxiedConnection(
        description.name,
        hub.apiServer.endpoint,
        this.hubCredentials,
      );
      return { ...description, apiServer };
    });
  }

  private follow(objects: KubeObject[]): void {
    const { fleet, hub, usesProxy, onChange } = this.options;
    this.isListed = true;
    const names = new Set(objects.map(({ metadata }) => metadata.name));
    for (const name of this.known.keys()) if (!names.has(name)) this.known.delete(name);
    for (const object of objects) {
      const direct = usesProxy ? undefined : directAccessOf(object);
      const access = JSON.stringify(direct ?? null);
      const earlier = this.known.get(object.metadata.name);
      if (earlier?.access === access) {
        earlier.object = object;
        continue;
      }
      const secret = direct && new MemberSecret(fleet, hub, direct.secret);
      const way = direct ? earlier?.way : 'proxy';
      this.known.set(object.metadata.name, { object, access, secret, way, dueAt: 0 });
    }
    this.readDueSecrets();
    onChange();
  }

  private readDueSecrets(): void {
    for (const known of this.known.values()) {
      if (known.secret && Date.now() >= known.dueAt) void this.readSecret(known, known.secret);
    }
  }

  /** Only a new authority makes a new connection. A new token is fetched by the one that there is. */
  private async readSecret(known: Known, secret: MemberSecret): Promise<void> {
    known.dueAt = Date.now() + SECRET_LIFETIME_MS;
    try {
      const { ca } = await secret.read();
      const { endpoint } = directAccessOf(known.object)!;
      const tokenSource = { name: known.access, grant: secret.grant };
      known.way = { apiServer: directConnection(endpoint, ca, tokenSource) };
    } catch (error) {
      const { code, message } = toSourceError(error);
      // Few may read a hub's Secrets, and the proxy is there for those who may not.
      // One that has been reached keeps its rows, and goes stale when its token is next needed.
      const wasReached = typeof known.way === 'object' && 'apiServer' in known.way;
      if (code === 'forbidden') known.way = 'proxy';
      else if (!wasReached) known.way = { problem: message };
      if (code !== 'forbidden') known.dueAt = Date.now() + RETRY_MS;
    }
    if (!this.options.signal.aborted) this.options.onChange();
  }
}
