import { allows, type Permissions, type Scope, type Within, EVERYTHING } from '@/lib/access/scope';
import { coverageOf, isCurrent, type ClusterCoverage, type Coverage } from '@/lib/api/coverage';
import type {
  CatalogueEntry,
  EventCatalogue,
  EventTypeInfo,
  EventTypeList,
} from '@/lib/api/features/event-types';
import type { EventTypesRequest } from '@/lib/api/requests';
import type { Fleet } from '@/lib/cache/fleet';
import { groupByKey } from '@/lib/kube/group-by';
import { compareText } from '@/lib/kube/text';
import { combineCoverage } from '@/lib/scatter/combined-coverage';
import type { ShardResults } from '@/lib/scatter/shard-results';
import type { DerivedEventType } from './definition';
import { eventSource } from './definitions/event-source';
import type { ControllerHost } from './host/host';
import type { InstanceReport } from './protocol';
import { crdCoverage } from './report';

const MOST_ENTRIES = 200;
const ITEMS_PER_ENTRY = 50;

/** Answers questions about what the event-source controllers have published. */
export class EventTypes {
  private readonly startedAt: number;

  constructor(
    private readonly fleet: Fleet,
    private readonly host: ControllerHost,
  ) {
    this.startedAt = fleet.clock.now();
  }

  list(results: ShardResults<PublishedTypes>, query: string): EventTypeList {
    const { found, coverage } = merge(results);
    return { items: found.filter(matcherOf(query)).map(this.itemMaker()), coverage };
  }

  catalogue(results: ShardResults<PublishedTypes>, query: string): EventCatalogue {
    const { found, coverage } = merge(results);
    const byType = groupByKey(found, ({ type }) => type);
    const matches = matcherOf(query);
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

  /** A value that differs whenever the event types that these permissions show may have changed. */
  stateFor(permissions: Permissions): unknown {
    const { fleet, host, startedAt } = this;
    const coverage = this.coverage(fleet.clusters.names());
    const scopes =
      permissions.key === EVERYTHING.key ? [] : [...this.scopesOf(permissions).values()];
    const revisions = [startedAt, host.publications.changes.value, fleet.directory.revision];
    return [revisions, coverage, scopes.map((scope) => [scope.key, scope.qualify(coverage)])];
  }

  /** A cluster is live only when all of its event sources have been read. */
  private coverage(clusters: string[]): Coverage {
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

  /** The types that this replica has, as far as the request and the permissions go. */
  select(
    { cluster: named, namespace }: EventTypesRequest,
    permissions: Permissions,
  ): PublishedTypes {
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
  private scopesOf(permissions: Permissions, within?: Within): Map<string, Scope> {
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

export interface PublishedTypes {
  found: Found[];
  coverage: Coverage;
}

function merge(results: ShardResults<PublishedTypes>): PublishedTypes {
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
