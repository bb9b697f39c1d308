import { anyChange, type ChangeSignal, Revision } from '@/lib/async/changes';
import { Timer } from '@/lib/async/timer';
import { type LiveClusters, clusterSource } from '@/lib/clusters/cluster-source';
import { Mirror } from '@/lib/clusters/mirror';
import type { ProvidedClusters, ClusterProvider } from '@/lib/clusters/providers/provider';
import type { KubeObject } from '@/lib/kube/object';
import type { ClusterConfig, ApiServerConfig } from '@/lib/sources/cluster-config';
import type { CredentialProvider } from '@/lib/sources/credentials/credentials';
import { toSourceError, SourceError } from '@/lib/sources/source-error';
import { isKarmada } from './hub-templates';
import {
  KARMADA_CLUSTERS,
  descriptionOf,
  directAccessOf,
  throughHub,
  directly,
} from './member-config';
import { MemberSecret, SECRET_LIFETIME_MS } from './member-secret';

export interface KarmadaOptions {
  fleet: LiveClusters;
  hub: string;
  /** Every member is reached through the hub, even one that has an address and a Secret. */
  usesProxy: boolean;
  signal: AbortSignal;
}

interface Member {
  object: KubeObject;
  /** Its address and the name of its Secret, as JSON. */
  accessKey: string;
  secret: MemberSecret | undefined;
  /** How it is reached. Undefined until its Secret has first been read or refused. */
  route?: 'proxy' | { apiServer: ApiServerConfig } | { problem: string };
  /** When its Secret is next read. */
  dueAt: number;
}

const SECRET_RETRY_MS = 2000;

/** A cluster for each Cluster object of a Karmada hub. The hub must be in the fleet already. */
export class KarmadaProvider implements ClusterProvider {
  readonly obeysContextFlag = false;
  /** A context with a member's name is the operator's own way into that member. */
  readonly onSameName = 'describe';
  readonly startTimeoutMs = 5000;
  readonly changes: ChangeSignal;

  private readonly members = new Map<string, Member>();
  private readonly routeChanges = new Revision();
  private readonly mirror: Mirror;
  private readonly secretTimer: Timer;
  private readonly hubCredentials: CredentialProvider;
  private isListed = false;

  constructor(private readonly options: KarmadaOptions) {
    const { fleet, hub, signal } = options;
    const { clock } = fleet;
    const source = clusterSource(fleet, { cluster: hub, served: KARMADA_CLUSTERS });
    this.mirror = new Mirror({ source, clock, signal, onObjects: (all) => this.follow(all) });
    this.changes = anyChange(this.mirror.changes, this.routeChanges);
    this.secretTimer = new Timer(clock, signal, () => this.readDueSecrets());
    const current = (): CredentialProvider | undefined =>
      fleet.clusters.find(hub)?.backend.credentials;
    this.hubCredentials = {
      get: () =>
        current()?.get() ??
        Promise.reject(new SourceError('unreachable', 'its hub is paused or broken')),
      rejected: (generation) => current()?.rejected(generation),
      accepted: () => current()?.accepted(),
    };
  }

  get isSettling(): boolean {
    const isListing = this.mirror.status.state === 'syncing';
    return isListing || [...this.members.values()].some(({ route }) => !route);
  }

  list(earlier: ReadonlyMap<string, ClusterConfig>): ProvidedClusters {
    const { fleet, hub } = this.options;
    const { state, message } = this.mirror.status;
    const clusters = [...this.members.values()].map((one) => this.configOf(one, earlier.get(hub)));
    // A hub without Karmada is `absent`, and simply has no members.
    if (state === 'live' || state === 'absent') return { clusters, warnings: [] };

    const trouble = state === 'stale' ? 'may be out of date' : 'are not known';
    const warnings = [`The members of the hub "${hub}" ${trouble}: ${message}.`];
    if (this.isListed || state === 'syncing' || !isKarmada(fleet, hub)) {
      return { clusters, warnings };
    }
    const problem = `the hub's members are not known: ${message}; see --hub-members`;
    const placeholder = { name: `members of ${hub}`, origin: `hub ${hub}`, problem };
    return { clusters, warnings, placeholder };
  }

  private configOf({ object, route }: Member, hub: ClusterConfig | undefined): ClusterConfig {
    const description = descriptionOf(object, this.options.hub);
    if (!route) return { ...description, problem: 'reading its Secret' };
    if (route !== 'proxy') return { ...description, ...route };
    if (!hub?.apiServer) return { ...description, problem: "its hub's context is gone or broken" };
    const { endpoint } = hub.apiServer;
    return {
      ...description,
      apiServer: throughHub(description.name, endpoint, this.hubCredentials),
    };
  }

  private follow(objects: KubeObject[]): void {
    const { fleet, hub, usesProxy } = this.options;
    this.isListed = true;
    const names = new Set(objects.map(({ metadata }) => metadata.name));
    for (const name of this.members.keys()) if (!names.has(name)) this.members.delete(name);
    for (const object of objects) {
      const direct = usesProxy ? undefined : directAccessOf(object);
      const accessKey = JSON.stringify(direct ?? null);
      const earlier = this.members.get(object.metadata.name);
      if (earlier?.accessKey === accessKey) {
        earlier.object = object;
        continue;
      }
      const secret = direct && new MemberSecret(fleet, hub, direct.secret);
      const route = direct ? earlier?.route : 'proxy';
      this.members.set(object.metadata.name, { object, accessKey, secret, route, dueAt: 0 });
    }
    this.readDueSecrets();
  }

  /** The Secrets are not watched, since few accounts may do that on a hub. */
  private readDueSecrets(): void {
    const now = this.options.fleet.clock.now();
    for (const member of this.members.values()) {
      if (!member.secret) continue;
      if (now >= member.dueAt) void this.readSecret(member, member.secret);
      else this.secretTimer.setWithin(member.dueAt - now);
    }
  }

  /** Only a new CA makes a new connection. The existing one fetches a new token by itself. */
  private async readSecret(member: Member, secret: MemberSecret): Promise<void> {
    const { clock } = this.options.fleet;
    member.dueAt = clock.now() + SECRET_LIFETIME_MS;
    try {
      const { ca } = await secret.read();
      const { endpoint } = directAccessOf(member.object)!;
      const tokenSource = { name: member.accessKey, grant: secret.grant };
      member.route = { apiServer: directly(endpoint, ca, tokenSource) };
    } catch (error) {
      const { code, message } = toSourceError(error);
      if (code === 'forbidden') {
        member.route = 'proxy';
      } else {
        // A member that has been reached keeps its rows, and goes stale when its token is next needed.
        const wasReached = typeof member.route === 'object' && 'apiServer' in member.route;
        if (!wasReached) member.route = { problem: message };
        member.dueAt = clock.now() + SECRET_RETRY_MS;
      }
    }
    this.secretTimer.setWithin(member.dueAt - clock.now());
    this.routeChanges.raise();
  }
}
