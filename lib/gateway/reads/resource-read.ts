import type { Caller } from '@/lib/access/caller';
import type { Scope, Within } from '@/lib/access/scope';
import {
  coverageOf,
  type ClusterCoverage,
  type ClusterState,
  type Coverage,
} from '@/lib/api/coverage';
import type { KindInfo } from '@/lib/api/features/fleet';
import { covers } from '@/lib/cache/registries/union';
import { holdsTemplates } from '@/lib/clusters/providers/karmada/hub-templates';
import type { ResourceRoute } from '@/lib/gateway/wire/route';
import { StatusError } from '@/lib/gateway/wire/status';
import { apiVersionOf, kindId, type ServedResource } from '@/lib/kube/reference';
import type { ReadTarget } from '@/lib/query/cache-reader';
import type { LiveReader } from '@/lib/query/reader';
import type { Readers } from '@/lib/query/readers';
import type { Projection } from '@/lib/storage/projection';

/**
 * A kind's first request starts its cache, and waits this long so that the client mostly need not
 * retry.
 */
const SYNC_TIMEOUT_MS = 3000;

/** A cluster that has been syncing for longer than this is slow, and is not waited for. */
const FRESH_MS = 10_000;

/** In these states, a request to `/k8s/clusters/NAME` is passed on to the cluster. */
export const NOT_ALL_CACHED: ClusterState[] = ['uncached', 'partial', 'forbidden'];

/** What a request to /k8s reads, in a form that can be sent to another replica. */
export interface ReadSpec {
  /** Undefined for the whole fleet. */
  cluster: string | undefined;
  route: ResourceRoute;
  verb: Within['verb'];
}

/** Which clusters the cache has a list from. */
export interface ListState {
  coverage: Coverage;
  /** The clusters that are syncing, and have no rows from an earlier list. */
  unlisted: string[];
  /** The clusters whose first list has completed, even if it is now stale. */
  listed: string[];
}

/** One request to /k8s for one kind at one version: which clusters it is about, and how it reads them. */
export class ResourceRead {
  readonly served: ServedResource;
  /** The caller's scope when the request began. A watch ends if it changes. */
  readonly scope: Scope;
  readonly route: ResourceRoute;
  private readonly namespaces: string[];
  private readonly assumed: Projection;

  private constructor(
    readonly readers: Readers,
    readonly caller: Caller,
    readonly spec: ReadSpec,
    private readonly info: KindInfo,
  ) {
    const { group, resource, kind, namespaced } = info;
    this.route = spec.route;
    this.namespaces = this.route.namespace ? [this.route.namespace] : [];
    this.served = { group, resource, kind, namespaced, version: this.route.version };
    this.assumed = { served: this.served };
    this.scope = this.presentScope();
  }

  /** Starts the informers if need be, and waits briefly for their first lists. */
  static async open(readers: Readers, caller: Caller, spec: ReadSpec): Promise<ResourceRead> {
    const { route } = spec;
    const info = await readers.findKind(kindId(route));
    if (info.id !== kindId(route) || (route.namespace && !info.namespaced)) {
      throw new StatusError(404, `no cluster serves ${kindId(route)} at this path`);
    }
    if (!info.versions.includes(route.version)) {
      const versions = `${info.id} is read at ${info.versions.join(' and ')}`;
      throw new StatusError(404, `${versions}; ask one cluster for ${apiVersionOf(route)}`);
    }
    const read = await caller.permissions.whenDecided(
      () => new ResourceRead(readers, caller, spec, info),
    );
    read.keepCached();
    await readers.waitUntil(() => !read.isWorthWaiting(), SYNC_TIMEOUT_MS);
    return read;
  }

  /** Keeps the informers running, and starts those of clusters that have joined since. */
  keepCached(): void {
    this.readers.start(this.target());
  }

  /** It sees the clusters that are read at another version too. `includes` tells them apart. */
  reader(): LiveReader {
    return this.readers.open(this.target());
  }

  get hasOtherPermissions(): boolean {
    return this.presentScope().key !== this.scope.key;
  }

  /** Whether this cluster's rows belong in the answer. One that has left still has its deletions. */
  includes(cluster: string): boolean {
    if (!this.isAbout(cluster)) return false;
    const served = this.readers.clusters.find(cluster)?.catalog?.resources.get(this.info.id);
    return (served?.version ?? this.route.version) === this.route.version;
  }

  /** The clusters that it is about, including those that are read at another version. */
  clusters(): string[] {
    return this.readers.clusters.names().filter((name) => this.isAbout(name));
  }

  /** Returns a function that says how a cluster's objects are turned into rows. */
  projectionFinder(): (cluster: string) => Projection {
    const reader = this.reader();
    return (cluster) => reader.projectionOf(cluster) ?? this.assumed;
  }

  projections(): Projection[] {
    const reader = this.reader();
    return reader.clusters
      .filter((name) => this.includes(name))
      .flatMap((name) => reader.projectionOf(name) ?? []);
  }

  /** True if it is for one cluster, and the cache no longer has all that it asks for, as after an eviction. */
  get isNoLongerCached(): boolean {
    const { cluster } = this.spec;
    if (cluster === undefined) return false;
    const reader = this.reader();
    if (!covers(reader.extentIn(cluster), this.route.namespace ? this.namespaces : 'all'))
      return true;
    if (!this.readers.clusters.find(cluster)?.connection?.client) return false;
    return reader.objectCoverage().clusters.some(({ state }) => NOT_ALL_CACHED.includes(state));
  }

  listState(): ListState {
    const reader = this.reader();
    const { clusters } = reader.objectCoverage();
    const mayRead = (name: string): boolean => this.scope.namespacesIn(name) !== undefined;
    const unlisted = clusters.filter(
      ({ name, state }) =>
        state === 'syncing' && !(mayRead(name) && reader.hasListOfNamespaces(name)),
    );
    const listed = clusters.filter(
      ({ name, state }) =>
        state !== 'uncached' && state !== 'forbidden' && mayRead(name) && reader.hasList(name),
    );
    return {
      coverage: coverageOf(clusters),
      unlisted: unlisted.map(({ name }) => name),
      listed: listed.map(({ name }) => name),
    };
  }

  private isWorthWaiting(): boolean {
    const { coverage, unlisted, listed } = this.listState();
    if (unlisted.length === 0) return false;
    const freshSince = this.readers.clock.now() - FRESH_MS;
    const isFresh = ({ name, since }: ClusterCoverage): boolean =>
      Date.parse(since) > freshSince && unlisted.includes(name);
    return listed.length === 0 || coverage.clusters.some(isFresh);
  }

  private target(): ReadTarget {
    const { info: kind, namespaces, scope } = this;
    return { kind, clusters: this.clusters(), namespaces, scope, withLaterClusters: true };
  }

  private presentScope(): Scope {
    const { verb, route } = this.spec;
    return this.caller.permissions.of(this.info.id, {
      verb,
      clusters: this.clusters(),
      name: verb === 'get' ? route.name : undefined,
      namespaces: this.namespaces,
    });
  }

  private isAbout(cluster: string): boolean {
    if (this.spec.cluster !== undefined) return this.spec.cluster === cluster;
    return !holdsTemplates(this.readers, cluster, this.info.id);
  }
}
