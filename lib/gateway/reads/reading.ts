import type { Caller } from '@/lib/access/caller';
import type { Scope, Within } from '@/lib/access/scope';
import {
  coverageOf,
  type ClusterCoverage,
  type ClusterState,
  type Coverage,
} from '@/lib/api/coverage';
import type { KindInfo } from '@/lib/api/fleet';
import type { CachedKind } from '@/lib/cache/cached-kind';
import type { Fleet } from '@/lib/cache/fleet';
import { holdsTemplates } from '@/lib/clusters/providers/karmada/hub-templates';
import { covers } from '@/lib/cache/registries/union';
import type { ResourceRoute } from '@/lib/gateway/wire/route';
import { StatusError } from '@/lib/gateway/wire/status';
import { apiVersionOf, kindId, type ServedResource } from '@/lib/kube/reference';
import { findKind, waitWhile } from '@/lib/query/view';
import type { Projection } from '@/lib/storage/projection';

/** A kind's first request starts its cache, and mostly need not be sent again. */
const SYNC_TIMEOUT_MS = 3000;

/** A cluster that has been syncing for longer than this is slow, and is not waited for. */
const FRESH_MS = 10_000;

/** In these states, one cluster's own address asks the cluster itself. */
export const NOT_ALL_CACHED: ClusterState[] = ['uncached', 'partial', 'forbidden'];

/** What a reading is about, in a form that another replica can be sent. */
export interface Subject {
  /** Undefined for the whole fleet. */
  cluster: string | undefined;
  route: ResourceRoute;
  verb: Within['verb'];
}

/** How much of what a reading is about the cache has. */
export interface Standing {
  coverage: Coverage;
  /** The clusters that are syncing, with no rows from an earlier list. */
  unlisted: string[];
  /** The clusters of which it has a whole list, however old. */
  listed: string[];
}

/** One kind at one version, as far as a request may read it from the cache. */
export class Reading {
  readonly served: ServedResource;
  /** As it was when the reading was opened. */
  readonly scope: Scope;
  readonly route: ResourceRoute;
  private assumed: Projection | undefined;

  private constructor(
    private readonly fleet: Fleet,
    readonly caller: Caller,
    readonly subject: Subject,
    private readonly info: KindInfo,
  ) {
    const { group, resource, kind, namespaced } = info;
    this.route = subject.route;
    this.served = { group, resource, kind, namespaced, version: this.route.version };
    this.scope = this.presentScope();
  }

  /** Starts the cache if need be, and gives it a moment. */
  static async open(fleet: Fleet, caller: Caller, subject: Subject): Promise<Reading> {
    const { route } = subject;
    const info = await findKind(fleet, kindId(route));
    if (info.id !== kindId(route) || (route.namespace && !info.namespaced)) {
      throw new StatusError(404, `no cluster serves ${kindId(route)} at this path`);
    }
    if (!info.versions.includes(route.version)) {
      const read = `${info.id} is read at ${info.versions.join(' and ')}`;
      throw new StatusError(404, `${read}; ask one cluster for ${apiVersionOf(route)}`);
    }
    const reading = await caller.permissions.whenDecided(
      () => new Reading(fleet, caller, subject, info),
    );
    const isFresh = ({ since }: ClusterCoverage): boolean =>
      Date.now() - Date.parse(since) < FRESH_MS;
    const isWorthWaiting = (): boolean =>
      reading.unlisted().length > 0 &&
      (reading.unlisted().some(isFresh) || reading.listed().length === 0);
    await waitWhile(isWorthWaiting, SYNC_TIMEOUT_MS);
    return reading;
  }

  /** Reading it keeps it cached, also from clusters that have joined since. */
  get kind(): CachedKind {
    const readable = this.clusters().filter((name) => this.scope.namespacesIn(name));
    return this.fleet.caches.want(this.info, readable);
  }

  get hasOtherPermissions(): boolean {
    return this.presentScope().key !== this.scope.key;
  }

  /** Whether this cluster's rows belong in the answer. One that has left still has its deletions. */
  includes(cluster: string): boolean {
    const { fleet } = this;
    if (!this.isAbout(cluster)) return false;
    const served = fleet.clusters.find(cluster)?.catalog?.resources.get(this.info.id);
    return (served?.version ?? this.route.version) === this.route.version;
  }

  /** The clusters that it is about, and those among them that are read at another version. */
  clusters(): string[] {
    return this.fleet.clusters.names().filter((name) => this.isAbout(name));
  }

  projectionOf(cluster: string): Projection {
    const { informerSets } = this.fleet.caches.find(this.info.id) ?? {};
    return (
      informerSets?.get(cluster)?.plan?.projection ?? (this.assumed ??= { served: this.served })
    );
  }

  projections(): Projection[] {
    const plans = this.clusters()
      .filter((name) => this.includes(name))
      .flatMap((name) => this.fleet.caches.find(this.info.id)?.informerSets.get(name)?.plan ?? []);
    return plans.map(({ projection }) => projection);
  }

  /** It is for one cluster, which the cache has stopped standing for, as when it is evicted. */
  get isSuperseded(): boolean {
    const { fleet, subject } = this;
    if (subject.cluster === undefined) return false;
    const { namespace } = this.route;
    if (!covers(this.kind.extentIn(subject.cluster), namespace ? [namespace] : 'all')) return true;
    if (!fleet.clusters.find(subject.cluster)?.connection?.client) return false;
    return this.coverage().some(({ state }) => NOT_ALL_CACHED.includes(state));
  }

  get standing(): Standing {
    const unlisted = this.unlisted().map(({ name }) => name);
    return { coverage: coverageOf(this.coverage()), unlisted, listed: this.listed() };
  }

  private presentScope(): Scope {
    const { verb, route } = this.subject;
    return this.caller.permissions.of(this.info.id, {
      verb,
      clusters: this.clusters(),
      name: verb === 'get' ? route.name : undefined,
      namespaces: route.namespace ? [route.namespace] : [],
    });
  }

  private isAbout(cluster: string): boolean {
    const { fleet, subject } = this;
    if (subject.cluster !== undefined) return subject.cluster === cluster;
    return !holdsTemplates(fleet, cluster, this.info.id);
  }

  private coverage(): ClusterCoverage[] {
    const { namespace } = this.route;
    const whole = this.kind.coverage(this.clusters(), namespace ? [namespace] : []);
    return this.scope.qualify(whole).clusters;
  }

  private unlisted(): ClusterCoverage[] {
    const { informerSets } = this.kind;
    const namespaces = this.route.namespace ? [this.route.namespace] : [];
    const isListed = (name: string): unknown =>
      this.scope.namespacesIn(name) && informerSets.get(name)?.hasListWithin(namespaces);
    return this.coverage().filter(({ name, state }) => state === 'syncing' && !isListed(name));
  }

  private listed(): string[] {
    const { informerSets } = this.kind;
    return this.coverage()
      .filter(
        ({ name, state }) =>
          state !== 'uncached' &&
          state !== 'forbidden' &&
          this.scope.namespacesIn(name) &&
          informerSets.get(name)?.hasList,
      )
      .map(({ name }) => name);
  }
}
