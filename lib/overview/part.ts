import { EVERYTHING, type Permissions } from '@/lib/access/scope';
import { isSyncing, type Coverage } from '@/lib/api/coverage';
import type { KindInfo } from '@/lib/api/features/fleet';
import type { Overview, OverviewRequest } from '@/lib/api/features/overview';
import { BROKEN_QUERY } from '@/lib/api/values/overview';
import { CRDS } from '@/lib/clusters/default-kinds';
import { AUTOSCALERS } from '@/lib/kinds/built-in/autoscaling';
import { isWhole, type Share } from '@/lib/kube/share';
import type { Where, Readers } from '@/lib/query/readers';
import {
  kindsSearched,
  type CachedKindsPart,
  combineCoverage,
} from '@/lib/scatter/combined-coverage';
import {
  lookUpIn,
  MAY_BE_EXEMPT,
  lookupsOf,
  STORAGE_CLASSES,
  type Exemptions,
  type LookupResults,
  type Lookups,
} from './exemptions';
import { chooseLines, type Outline } from './lines';
import type { Mute } from './mutes';
import { Onsets } from './onsets';
import {
  factsOf,
  groupsOf,
  membersOf,
  waitingWorkloads,
  type Group,
  type GroupFacts,
} from './problems';
import { type KindReaders, rowsWhere, countByCluster } from './rows';
import { Trend } from './trend';
import { API_SERVICES, BUDGETS, crdDriftOf, upgradeFactsOf } from './upgrade';
import { refusalsOf, warningsOf, type Refusal, type WarningName } from './warnings';

export type LookupRequest = OverviewRequest & Pick<Lookups, 'owners' | 'classes'>;
export type PartRequest = OverviewRequest & { exemptions: Exemptions; mutes: Mute[] };
export type DetailsRequest = OverviewRequest & {
  exemptions: Exemptions;
  ids: string[];
  warnings: WarningName[];
};

export interface Details extends Pick<Overview, 'warnings'> {
  facts: GroupFacts[];
}

export interface OverviewPart
  extends
    CachedKindsPart,
    Pick<Overview, 'clusters' | 'trend' | 'warnings' | 'upgrade' | 'crdDrift'> {
  outlines: Outline[];
  refusals: Refusal[];
  /**
   * Set when there are no other shards. This part then knows which lines will be shown, which saves
   * a second request.
   */
  facts?: GroupFacts[];
}

/** What every overview reads beside the kinds that are cached from the start. */
export const ON_DEMAND_KINDS = [BUDGETS, API_SERVICES, AUTOSCALERS];

const SAMPLE_MS = 15_000;

/** What is broken in this replica's share, read off the tables' columns without unpacking an object. */
export class OverviewParts {
  private sampled: { share: Share; trend: Trend } | undefined;
  private readonly onsets = new Onsets();
  private lastStart = 0;

  constructor(
    private readonly readers: Readers,
    signal: AbortSignal,
  ) {
    readers.clock.every(SAMPLE_MS, signal, () => this.sample());
  }

  async lookups(request: OverviewRequest, permissions: Permissions): Promise<Lookups> {
    await this.want(ON_DEMAND_KINDS, request, permissions);
    return lookupsOf(this.open(request, permissions, MAY_BE_EXEMPT));
  }

  async lookUp(request: LookupRequest, permissions: Permissions): Promise<LookupResults> {
    if (request.classes.length > 0) await this.want([STORAGE_CLASSES], request, permissions);
    return lookUpIn(this.open(request, permissions), [...request.owners, ...request.classes]);
  }

  outline(request: PartRequest, permissions: Permissions): OverviewPart {
    const { readers } = this;
    const now = this.readers.clock.now();
    const whole = { ...request, namespace: [] };
    const kinds = this.open(request, permissions);
    // An upgrade concerns the whole cluster, whichever namespaces the page is narrowed to.
    const unnarrowed = request.namespace.length > 0 ? this.open(whole, permissions) : kinds;
    const pods = kinds.get('pods')!;
    const crds = readers.cachedTarget(kinds.get(CRDS)!.kind, request, permissions);
    const coverages = [...kinds].map(([id, reader]): [string, Coverage] => [id, reader.coverage()]);
    const coverage = combineCoverage(coverages);
    const names = coverage.clusters.map(({ name }) => name);

    const exemptions = new Map(request.exemptions);
    const groups = [...kinds.values()].flatMap((reader) => groupsOf(reader, now, exemptions));
    for (const group of groups) {
      if (!group.isEarly) group.since = this.onsets.of(group);
    }
    const totals = countByCluster(pods, pods.select());
    const broken = countByCluster(pods, rowsWhere(pods, BROKEN_QUERY));
    const versions = new Map(names.map((name) => [name, readers.clusters.get(name).version]));
    const muted = new Set(request.mutes.map(({ key }) => key));
    const outlines = groups
      .filter(({ slots }) => slots.length > 0)
      .map((group): Outline => ({
        id: group.id,
        since: group.since,
        isEarly: group.isEarly,
        workloads: waitingWorkloads(group),
        count: group.slots.length,
        isOfNodes: group.reader.kind.id === 'nodes',
        members: muted.has(group.id) ? membersOf(group) : undefined,
      }));
    const refusals = refusalsOf(kinds.get('events')!);
    const shown =
      isWhole(readers.share) &&
      chooseLines({ outlines, refusals }, request.mutes, request.offset).shown;
    return {
      outlines,
      facts: shown
        ? factsOfSome(
            groups,
            shown.map(({ id }) => id),
          )
        : undefined,
      refusals,
      clusters: names.map((name) => {
        return { name, pods: totals.get(name) ?? 0, broken: broken.get(name) ?? 0 };
      }),
      trend: this.trend.read(pods, request.namespace, now),
      warnings: warningsOf(kinds.get('events')!),
      upgrade: upgradeFactsOf(versions, (id) => unnarrowed.get(id)),
      crdDrift: crdDriftOf(readers.open({ ...crds, withOtherShards: true })),
      searched: kindsSearched(coverages),
      coverage,
    };
  }

  details(request: DetailsRequest, permissions: Permissions): Details {
    const kinds = this.open(request, permissions);
    const exemptions = new Map(request.exemptions);
    const groups = [...kinds.values()].flatMap((reader) =>
      groupsOf(reader, this.readers.clock.now(), exemptions),
    );
    return {
      facts: factsOfSome(groups, request.ids),
      warnings: warningsOf(kinds.get('events')!, request.warnings),
    };
  }

  /** Samples of another share would not add up with those of the other replicas. */
  private get trend(): Trend {
    const { share } = this.readers;
    if (this.sampled?.share !== share) this.sampled = { share, trend: new Trend() };
    return this.sampled.trend;
  }

  /**
   * Starts caching kinds that are not cached from the start, and waits up to `wait` seconds from
   * then for them.
   */
  private async want(
    kinds: string[],
    request: OverviewRequest,
    permissions: Permissions,
  ): Promise<void> {
    const { readers } = this;
    const where = { cluster: request.cluster, namespace: [] };
    const cachedIn = (kind: KindInfo): number =>
      readers.cachedTarget(kind, where, EVERYTHING).clusters.length;
    const wanted = readers.directory.served
      .filter(({ id }) => kinds.includes(id))
      .map((kind) => {
        const before = cachedIn(kind);
        const reader = readers.startAndOpen(kind, where, permissions);
        if (cachedIn(kind) > before) this.lastStart = readers.clock.now();
        return reader;
      });
    const isSynced = (): boolean => !wanted.some((reader) => isSyncing(reader.coverage()));
    await readers.waitUntil(isSynced, this.lastStart + request.wait * 1000 - readers.clock.now());
  }

  private open(where: Where, permissions: Permissions, only?: string[]): KindReaders {
    const kinds = this.readers.cachedKinds().filter(({ id }) => only?.includes(id) ?? true);
    const opened = this.readers.openCached(where, permissions, kinds);
    return new Map(opened.map((reader) => [reader.kind.id, reader]));
  }

  private sample(): void {
    const now = this.readers.clock.now();
    const pods = this.open({ cluster: [], namespace: [] }, EVERYTHING, ['pods']).get('pods')!;
    this.trend.record(pods, now);
    this.onsets.record(pods, now);
  }
}

function factsOfSome(groups: Group[], ids: string[]): GroupFacts[] {
  const wanted = new Set(ids);
  return groups.filter(({ id }) => wanted.has(id)).map(factsOf);
}
