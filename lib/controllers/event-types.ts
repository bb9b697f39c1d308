import type { Caller } from '@/lib/access/caller';
import { allows, type Permissions, type Scope, type Within } from '@/lib/access/scope';
import { coverageOf, isCurrent, type ClusterCoverage, type Coverage } from '@/lib/api/coverage';
import type {
  CatalogueEntry,
  EventCatalogue,
  EventTypeInfo,
  EventTypeList,
} from '@/lib/api/event-types';
import type { EventTypesRequest } from '@/lib/api/requests';
import type { Fleet } from '@/lib/cache/fleet';
import { compareText } from '@/lib/kube/text';
import { combineCoverage } from '@/lib/scatter/combined-coverage';
import type { Gather, ScatterGather } from '@/lib/scatter/scatter-gather';
import type { DerivedEventType } from './definition';
import { eventSource } from './definitions/event-source';
import type { ControllerHost } from './host/host';
import type { InstanceReport } from './protocol';
import { crdCoverage } from './report';

const MOST_ENTRIES = 200;
const ITEMS_PER_ENTRY = 50;

/** Answers questions about what the event-source controllers have published. */
export class EventTypes {
  private readonly gather: Gather<EventTypesRequest, Selection>;

  constructor(
    private readonly fleet: Fleet,
    private readonly host: ControllerHost,
    shards: ScatterGather,
  ) {
    this.gather = shards.read('event-types', (request, { permissions }) =>
      this.partOf(request, permissions),
    );
  }

  async list(request: EventTypesRequest, caller: Caller): Promise<EventTypeList> {
    const { found, coverage } = await this.select(request, caller);
    return { items: found.filter(matcherOf(request.q)).map(this.itemMaker()), coverage };
  }

  async catalogue(request: EventTypesRequest, caller: Caller): Promise<EventCatalogue> {
    const { found, coverage } = await this.select(request, caller);
    const byType = new Map<string, Found[]>();
    for (const one of found) if (!byType.get(one.type)?.push(one)) byType.set(one.type, [one]);
    const matches = matcherOf(request.q);
    const toItem = this.itemMaker();
    const groups = [...byType].filter(([, all]) => all.some(matches));

    const entries = groups.slice(0, MOST_ENTRIES).map(([type, all]): CatalogueEntry => {
      const matching = all.filter(matches);
      // A search filters the items, but not the coverage or the figures for each cluster.
      const emitting = new Set(all.map(({ cluster }) => cluster));
      const others = coverage.clusters.filter(({ name }) => !emitting.has(name));
      const isKnown = ({ state }: ClusterCoverage): boolean =>
        state === 'live' || state === 'absent';
      return {
        type,
        total: matching.length,
        items: matching.slice(0, ITEMS_PER_ENTRY).map(toItem),
        clusters: [...emitting],
        lacking: others.filter(isKnown).map(({ name }) => name),
        unknown: others.filter((one) => !isKnown(one)).map(({ name }) => name),
      };
    });
    return { total: groups.length, entries, coverage };
  }

  /** A cluster is live only when all of its event sources have been reconciled. */
  coverage(clusters: string[]): Coverage {
    const gaps = new Map<string, Omit<ClusterCoverage, 'name'>>();
    for (const instance of this.host.instances) {
      const gap = instance.controller === eventSource.name && coverageGapOf(instance);
      if (gap && gaps.get(instance.cluster)?.state !== 'stale') gaps.set(instance.cluster, gap);
    }
    const known = crdCoverage(this.fleet, this.host, clusters).clusters;
    return coverageOf(
      known.map((one) => (isCurrent(one.state) ? { ...one, ...gaps.get(one.name) } : one)),
    );
  }

  private async select(request: EventTypesRequest, caller: Caller): Promise<Selection> {
    const results = await this.gather(request, caller);
    const found = results.parts
      .flatMap((part) => part.found)
      .sort(
        (a, b) =>
          compareText(a.type, b.type) ||
          compareText(a.cluster, b.cluster) ||
          compareText(a.namespace, b.namespace) ||
          compareText(a.emitter.name, b.emitter.name) ||
          compareText(a.name, b.name),
      );
    return { found, coverage: results.cover((part) => part.coverage) };
  }

  private partOf(
    { cluster: named, namespace }: EventTypesRequest,
    permissions: Permissions,
  ): Selection {
    for (const name of named) this.fleet.clusters.get(name);
    const clusters = this.fleet.clusters
      .names()
      .filter((name) => named.length === 0 || named.includes(name));
    const chosen = new Set(clusters);
    const scopes = this.scopesOf(permissions, { clusters, namespaces: namespace });
    const found: Found[] = [];
    for (const [cluster, type] of this.host.publications.all()) {
      const isAsked = namespace.length === 0 || namespace.includes(type.namespace);
      const scope = scopes.get(type.emitter.id);
      if (chosen.has(cluster) && isAsked && scope && allows(scope, cluster, type.namespace)) {
        found.push({ cluster, ...type });
      }
    }
    const unqualified = this.coverage(clusters);
    const cuts = [...scopes].map(([id, scope]): [string, Coverage] => [
      id,
      scope.qualify(unqualified),
    ]);
    const isCut = cuts.some(([, coverage]) => coverage !== unqualified);
    return { found, coverage: isCut ? combineCoverage(cuts) : unqualified };
  }

  /** An event type may be seen by whoever may list its source. */
  scopesOf(permissions: Permissions, within?: Within): Map<string, Scope> {
    const own = this.host.instances.filter(({ controller }) => controller === eventSource.name);
    return new Map(
      [...new Set(own.map(({ crd }) => crd))].map((id) => [id, permissions.of(id, within)]),
    );
  }

  /** Adds the id of the sink's kind, where the sink's own cluster serves it. */
  private itemMaker(): (found: Found) => EventTypeInfo {
    const kinds = new Map(
      this.fleet.directory.served.map((info) => [`${info.group}/${info.kind}`, info]),
    );
    return (found) => {
      const { apiVersion, kind } = found.sink;
      const info = kinds.get(`${apiVersion.includes('/') ? apiVersion.split('/')[0] : ''}/${kind}`);
      const id = info?.clusters.includes(found.cluster) ? info.id : null;
      return { ...found, sink: { id, ...found.sink } };
    };
  }
}

type Found = DerivedEventType & { cluster: string };

interface Selection {
  found: Found[];
  coverage: Coverage;
}

function coverageGapOf(instance: InstanceReport): Omit<ClusterCoverage, 'name'> | undefined {
  const { crd, state, since, source, isSettled } = instance;
  const message = `${crd}: ${instance.message || 'reading its sources'}`;
  if (source?.state === 'stale') return { ...source, message };
  if (state === 'starting' || source?.state === 'syncing')
    return { state: 'syncing', reason: 'WaitingForControllers', message, since };
  if (source?.state !== 'live')
    return { state: 'partial', reason: 'ControllerFailing', message, since };
  return isSettled
    ? undefined
    : { state: 'syncing', reason: 'WaitingForControllers', message, since };
}

function matcherOf(query: string): (found: Found) => boolean {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  return ({ emitter, sink, ...own }) => {
    if (words.length === 0) return true;
    const texts = [...Object.values(own), emitter.kind, emitter.name, sink.kind, sink.name];
    const text = texts.join('\n').toLowerCase();
    return words.every((word) => text.includes(word));
  };
}
