import { EVERYTHING, type Grants, type Scope } from '@/lib/access/scope';
import { type ClusterCoverage, coverageOf, type KeyCoverage } from '@/lib/api/coverage';
import { OLD_SAMPLE_MS, SAMPLED } from '@/lib/api/values/keys';
import type { Cell } from '@/lib/api/window';
import type { Fleet } from '@/lib/cache/fleet';
import { METRICS_GROUP, metricsKindOf } from '@/lib/kube/metrics';
import { isPathSegment } from '@/lib/kube/reference';
import { holdsCluster } from '@/lib/kube/share';
import { type Filter, testOf } from '@/lib/query/filter';
import type { KeyRequest } from '@/lib/query/keys';
import type { LiveReader } from '@/lib/query/reader';
import { gapsByCause, type ValueSource } from '@/lib/query/value-source';
import type { UsagePoller } from './poller';
import { usageField } from './usage-columns';

type Cause = Pick<KeyCoverage, 'reason' | 'message'>;
type Extent = ReturnType<Grants['namespacesIn']>;

/** Up to this many namespaces are polled one by one, and more as their whole cluster. */
const MOST_NAMESPACES = 20;

const WAITING: Cause = { reason: 'WaitingForUsage', message: 'usage is being fetched' };
const NO_METRICS: Cause = {
  reason: 'NoMetrics',
  message: `there is no usage, because ${METRICS_GROUP} is not served`,
};
const NOT_PERMITTED: Cause = {
  reason: 'KeyNotPermitted',
  message: `usage is shown only where you may list ${METRICS_GROUP}`,
};
const OUTDATED: Cause = {
  reason: 'UsageOutdated',
  message: 'some samples of usage are over three minutes old',
};

function intersect(one: Extent, other: Extent): Extent {
  if (one === 'all' || !other) return other;
  if (other === 'all' || !one) return one;
  return new Set([...one].filter((namespace) => other.has(namespace)));
}

/** One query's view of usage: what has to be polled for it, and what its caller may see of that. */
export class UsageSource implements ValueSource {
  readonly key: string;
  readonly known: Filter;
  /** Undefined if the caller may see all usage. */
  readonly permitted: Grants | undefined;
  private readonly reader: LiveReader;
  private readonly scope: Scope;
  private readonly asked: Extent;
  /** By cluster, the namespaces to poll, where '' is all of them. */
  private readonly targets: Map<string, string[]>;
  private withOldRows: Set<Cell> | undefined;

  constructor(
    private readonly poller: UsagePoller,
    private readonly fleet: Pick<Fleet, 'clusters' | 'caches' | 'share'>,
    { reader, permissions, namespaces }: KeyRequest,
  ) {
    const clusters = reader.clusters.filter(
      (name) => holdsCluster(fleet.share, name) && reader.scope.namespacesIn(name),
    );
    this.reader = reader;
    this.asked = namespaces.length > 0 ? new Set(namespaces.filter(isPathSegment)) : 'all';
    this.scope = permissions.of(metricsKindOf(reader.kind.id), {
      clusters,
      namespaces: reader.namespaces,
      mentioned: namespaces,
    });
    this.permitted = this.scope === EVERYTHING ? undefined : this.scope;
    this.targets = new Map(clusters.map((name) => [name, this.targetsIn(name)]));

    const known = new Map(clusters.map((name) => [name, this.knownIn(name)]));
    this.known = { type: 'scope', scope: { namespacesIn: (name) => known.get(name) } };
    const extents = [...known].map(([name, extent]) => [
      name,
      typeof extent === 'object' ? [...extent] : extent,
    ]);
    this.key = JSON.stringify([this.scope.key, extents]);
  }

  start(): void {
    for (const [cluster, namespaces] of this.targets)
      for (const namespace of namespaces) this.poller.want(cluster, namespace);
  }

  revision(): number {
    return this.poller.columns.revision;
  }

  gaps(): KeyCoverage[] {
    const clusters = [...this.targets.keys()];
    const asIfLive = clusters.map((name): ClusterCoverage => ({
      name,
      state: 'live',
      message: '',
      since: '',
    }));
    const access = new Map(
      this.scope.qualify(coverageOf(asIfLive)).clusters.map((line) => [line.name, line]),
    );
    return gapsByCause('usage', clusters, (name) => this.causeIn(name, access.get(name)));
  }

  private isServedIn(cluster: string): boolean {
    const catalog = this.fleet.clusters.find(cluster)?.catalog;
    return catalog?.resources.has(metricsKindOf(this.reader.kind.id)) ?? false;
  }

  /** Where the query can have rows, before the permission for usage counts. */
  private rowsIn(cluster: string): Extent {
    const cached = this.fleet.caches
      .find(this.reader.kind.id)
      ?.informerSets.get(cluster)?.listedNamespaces;
    return intersect(intersect(this.asked, this.reader.scope.namespacesIn(cluster)), cached);
  }

  private targetsIn(cluster: string): string[] {
    if (!this.isServedIn(cluster)) return [];
    const wanted = intersect(this.rowsIn(cluster), this.scope.namespacesIn(cluster));
    if (wanted === 'all') return [''];
    // Fleetglass's own account may be confined to these namespaces.
    const isWholeRefused = this.poller.stateOf(cluster, '').failure?.code === 'forbidden';
    if (!wanted || wanted.size <= MOST_NAMESPACES) return [...(wanted ?? [])];
    return isWholeRefused ? ['', ...wanted] : [''];
  }

  private knownIn(cluster: string): Extent {
    const answered = this.targets
      .get(cluster)!
      .filter((one) => this.poller.stateOf(cluster, one).answeredAt !== undefined);
    return intersect(
      answered.includes('') ? 'all' : new Set(answered),
      this.scope.namespacesIn(cluster),
    );
  }

  private causeIn(cluster: string, access: ClusterCoverage | undefined): Cause | undefined {
    const { connection } = this.fleet.clusters.find(cluster) ?? {};
    if (!connection) return undefined;
    const discoveryFailure = connection.catalog.failedGroups.get(METRICS_GROUP);
    if (!this.isServedIn(cluster))
      return discoveryFailure ? this.failed(discoveryFailure) : NO_METRICS;
    if (access?.state === 'syncing') return WAITING;

    const targets = this.targets.get(cluster)!;
    const states = targets
      .filter((one) => one || targets.length === 1)
      .map((one) => this.poller.stateOf(cluster, one));
    if (states.some(({ answeredAt, failure }) => answeredAt === undefined && !failure))
      return this.reader.hasList(cluster) ? WAITING : undefined;
    const failing = states.find(({ failure }) => failure);
    if (failing) return this.failed(failing.failure!.message, failing.answeredAt !== undefined);
    const mayBeOld = states.some(({ oldestAt = Infinity }) => oldestAt < this.oldBefore);
    if (mayBeOld && this.clustersWithOldRows().has(cluster)) return OUTDATED;
    const rows = this.rowsIn(cluster);
    const granted = intersect(rows, this.scope.namespacesIn(cluster));
    const sizeOf = (extent: Extent): number => (extent === 'all' ? Infinity : (extent?.size ?? 0));
    return sizeOf(granted) < sizeOf(rows) ? NOT_PERMITTED : undefined;
  }

  private get oldBefore(): number {
    return this.reader.openedAt - OLD_SAMPLE_MS;
  }

  /** Only the rows that the query sees count. */
  private clustersWithOldRows(): Set<Cell> {
    const { reader, known, oldBefore } = this;
    const isOld = testOf(usageField(SAMPLED), (at) => at !== null && Number(at) < oldBefore);
    return (this.withOldRows ??= new Set(
      reader.countBy({ id: 'cluster' }, reader.select(known, isOld)).map(([name]) => name),
    ));
  }

  /** The cluster's own message may name Fleetglass's account, so only the operator gets it. */
  private failed(cause: string, hasOlder = false): Cause {
    const because = `because ${METRICS_GROUP} cannot be read${this.permitted ? '' : `: ${cause}`}`;
    return hasOlder
      ? { reason: 'UsageOutdated', message: `usage is old, ${because}` }
      : { reason: 'UsageFailed', message: `there is no usage, ${because}` };
  }
}
