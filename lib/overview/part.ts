import { EVERYTHING, type Permissions } from '@/lib/access/scope';
import { BROKEN_QUERY, type Overview, type OverviewRequest } from '@/lib/api/overview';
import { systemClock } from '@/lib/async/clock';
import type { Fleet } from '@/lib/cache/fleet';
import { CRDS } from '@/lib/clusters/default-kinds';
import { AUTOSCALERS } from '@/lib/kinds/autoscaling';
import { isWhole, type Share } from '@/lib/kube/share';
import { cachedViews, kindsSearched, type CachedPart } from '@/lib/query/cached-views';
import { combineCoverage } from '@/lib/query/combined-coverage';
import { waitWhile, wantInView } from '@/lib/query/view';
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
import type { Mute } from './mute';
import {
  factsOf,
  groupsOf,
  membersOf,
  waitingWorkloads,
  type Group,
  type GroupFacts,
} from './problems';
import { Slice } from './slice';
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
  extends CachedPart, Pick<Overview, 'clusters' | 'trend' | 'warnings' | 'upgrade' | 'crdDrift'> {
  outlines: Outline[];
  refusals: Refusal[];
  /** The only part there is knows which lines will be shown, and need not be asked again. */
  facts?: GroupFacts[];
}

/** What every overview reads beside the kinds that are cached from the start. */
export const ON_DEMAND_KINDS = [BUDGETS, API_SERVICES, AUTOSCALERS];

const SAMPLE_MS = 15_000;

/** A crash-looping pod is ready for moments, which must neither end its problem nor renew it. */
const FORGET_MS = 2 * 60_000;

/** What is broken in this replica's share, read off the tables' columns without unpacking an object. */
export class OverviewParts {
  private sampled: { share: Share; trend: Trend } | undefined;
  /** When each problem began in each cluster, where that is earlier than its objects now say. */
  private readonly onsets = new Map<string, { since: number; seenAt: number }>();
  private lastStart = 0;

  constructor(
    private readonly fleet: Fleet,
    signal: AbortSignal,
  ) {
    systemClock.every(SAMPLE_MS, signal, () => this.sample());
  }

  async lookups(request: OverviewRequest, permissions: Permissions): Promise<Lookups> {
    await this.want(ON_DEMAND_KINDS, request, permissions);
    return lookupsOf(this.slices(request, permissions, MAY_BE_EXEMPT));
  }

  async lookUp(request: LookupRequest, permissions: Permissions): Promise<LookupResults> {
    if (request.classes.length > 0) await this.want([STORAGE_CLASSES], request, permissions);
    return lookUpIn(this.slices(request, permissions), [...request.owners, ...request.classes]);
  }

  part(request: PartRequest, permissions: Permissions): OverviewPart {
    const { fleet } = this;
    const now = Date.now();
    const whole = { ...request, namespace: [] };
    const slices = this.slices(request, permissions);
    // A cluster is upgraded whole, whichever namespaces the page is narrowed to.
    const unnarrowed = request.namespace.length > 0 ? this.slices(whole, permissions) : slices;
    const pods = slices.get('pods')!;
    const crds = slices.get(CRDS)!.view;
    const coverage = combineCoverage([...slices].map(([id, { view }]) => [id, view.coverage]));
    const names = coverage.clusters.map(({ name }) => name);

    const exemptions = new Map(request.exemptions);
    const groups = [...slices.values()].flatMap((slice) => groupsOf(slice, now, exemptions));
    for (const group of groups) {
      if (!group.isEarly) group.since = Math.min(group.since, this.onsetOf(group));
    }
    const totals = pods.sumByCluster(pods.slots);
    const broken = pods.sumByCluster(pods.where(BROKEN_QUERY));
    const versions = new Map(names.map((name) => [name, fleet.clusters.get(name).version]));
    const muted = new Set(request.mutes.map(({ key }) => key));
    const outlines = groups
      .filter(({ slots }) => slots.length > 0)
      .map((group): Outline => ({
        id: group.id,
        since: group.since,
        isEarly: group.isEarly,
        workloads: waitingWorkloads(group),
        count: group.slots.length,
        isOfNodes: group.slice.id === 'nodes',
        members: muted.has(group.id) ? membersOf(group) : undefined,
      }));
    const refusals = refusalsOf(slices.get('events')!);
    const shown =
      isWhole(fleet.share) &&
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
      trend: this.trend.read(pods, request.namespace, pods.view.scope, now),
      warnings: warningsOf(slices.get('events')!),
      upgrade: upgradeFactsOf(versions, (id) => unnarrowed.get(id)),
      crdDrift: crdDriftOf(new Slice({ ...crds, within: crds.kept })),
      searched: kindsSearched([...slices.values()].map(({ view }) => view)),
      coverage,
    };
  }

  details(request: DetailsRequest, permissions: Permissions): Details {
    const slices = this.slices(request, permissions);
    const exemptions = new Map(request.exemptions);
    const groups = [...slices.values()].flatMap((slice) => groupsOf(slice, Date.now(), exemptions));
    return {
      facts: factsOfSome(groups, request.ids),
      warnings: warningsOf(slices.get('events')!, request.warnings),
    };
  }

  /** Samples of another share would not add up with those of the other replicas. */
  private get trend(): Trend {
    const { share } = this.fleet;
    if (this.sampled?.share !== share) this.sampled = { share, trend: new Trend() };
    return this.sampled.trend;
  }

  /** Starts caching kinds that are not cached from the start, and gives them `wait` seconds from then. */
  private async want(
    kinds: string[],
    request: OverviewRequest,
    permissions: Permissions,
  ): Promise<void> {
    const { fleet } = this;
    const where = { q: '', cluster: request.cluster, namespace: [] };
    const wanted = fleet.directory.served
      .filter(({ id }) => kinds.includes(id))
      .map((info) => {
        const before = fleet.caches.find(info.id)?.informerSets.size ?? 0;
        const view = wantInView(fleet, info, where, permissions);
        if (view.kind.informerSets.size > before) this.lastStart = Date.now();
        return view;
      });
    const isSyncing = (): boolean =>
      wanted.some(({ kind, clusters }) =>
        kind.rowCoverage(clusters, []).clusters.some(({ state }) => state === 'syncing'),
      );
    await waitWhile(isSyncing, this.lastStart + request.wait * 1000 - Date.now());
  }

  private slices(
    request: OverviewRequest,
    permissions: Permissions,
    only?: string[],
  ): Map<string, Slice> {
    const views = cachedViews(
      this.fleet,
      { ...request, q: '' },
      permissions,
      ({ info }) => only?.includes(info.id) ?? true,
    );
    return new Map(views.map((view) => [view.kind.info.id, new Slice(view)]));
  }

  private onsetOf(group: Group): number {
    const known = onsetKeys(group).map((key) => this.onsets.get(key)?.since ?? Infinity);
    return Math.min(...known);
  }

  private sample(): void {
    const now = Date.now();
    const views = cachedViews(this.fleet, { q: '', cluster: [], namespace: [] }, EVERYTHING);
    const pods = new Slice(views.find(({ kind }) => kind.info.id === 'pods')!);
    this.trend.record(pods, now);
    const times = pods.numbers('healthSince');
    const phases = pods.shared('field:status.phase');
    for (const { id, slots } of groupsOf(pods, now).filter(({ isEarly }) => !isEarly)) {
      // A pod that has ended keeps its own time, and may be exempt while a later one is not.
      for (const slot of slots.filter((one) => phases.read(one) !== 'Failed')) {
        const place = `${pods.table.cluster.read(slot)} ${id}`;
        const since = Math.min(this.onsets.get(place)?.since ?? now, times[slot]! || now);
        this.onsets.set(place, { since, seenAt: now });
      }
    }
    for (const [key, { seenAt }] of this.onsets)
      if (now - seenAt > FORGET_MS) this.onsets.delete(key);
  }
}

function factsOfSome(groups: Group[], ids: string[]): GroupFacts[] {
  const wanted = new Set(ids);
  return groups.filter(({ id }) => wanted.has(id)).map(factsOf);
}

function onsetKeys({ id, slots, slice }: Group): string[] {
  const clusters = new Set(slots.map((slot) => slice.table.cluster.read(slot)));
  return [...clusters].map((cluster) => `${cluster} ${id}`);
}
