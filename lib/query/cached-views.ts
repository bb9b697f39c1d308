import type { Permissions, Scope } from '@/lib/access/scope';
import type { Coverage } from '@/lib/api/coverage';
import type { CachedKind } from '@/lib/cache/cached-kind';
import type { Fleet } from '@/lib/cache/fleet';
import { catchingUp } from '@/lib/scatter/paging';
import type { ShardResults } from '@/lib/scatter/shard-results';
import { oneOf, type Filter } from './filter';
import { ownedFilters } from './owned';
import { clustersInView, scopeIn, type Whereabouts } from './view';

/** As much of one kind as is cached, within a request's clusters and namespaces and its permissions. */
export interface CachedView {
  kind: CachedKind;
  scope: Scope;
  /** The rows that this replica counts, and those with the ones that it only keeps. */
  within: Filter;
  kept: Filter;
  coverage: Coverage;
}

/** A view of every cached kind. It starts no cache, and keeps none from going idle. */
export function cachedViews(
  fleet: Fleet,
  request: Whereabouts,
  permissions: Permissions,
  isWanted: (kind: CachedKind) => boolean = () => true,
): CachedView[] {
  for (const name of request.cluster) fleet.clusters.get(name);
  return fleet.caches
    .all()
    .filter(isWanted)
    .map((kind) => {
      const asked = clustersInView(fleet, kind.info.id, request);
      const clusters = asked.filter((name) => kind.informerSets.has(name));
      const scope = scopeIn(permissions, kind.info.id, clusters, request);
      const filters: Filter[] = [oneOf('cluster', clusters), { type: 'scope', scope }];
      const namespaces = kind.schema.namespaced ? request.namespace : [];
      if (namespaces.length > 0) filters.push(oneOf('namespace', namespaces));
      return {
        kind,
        scope,
        within: { type: 'all', filters: [...filters, ...ownedFilters(kind)] },
        kept: { type: 'all', filters },
        coverage: scope.qualify(kind.rowCoverage(clusters, namespaces)),
      };
    });
}

/** What a part says that draws on whichever kinds are cached. */
export interface CachedPart {
  searched: string[];
  coverage: Coverage;
}

export function kindsSearched(views: CachedView[]): string[] {
  return views
    .filter(({ coverage }) => coverage.clusters.some(({ state }) => state !== 'uncached'))
    .map(({ kind }) => kind.info.id);
}

/** A replica that has just started lacks, for a moment, the kinds that were cached on request. */
export function coverCached(results: ShardResults<CachedPart>): CachedPart {
  const { own, parts } = results;
  const searched = [...new Set([own, ...parts].flatMap((part) => part.searched))].sort();
  const coverage = results.cover((part) => part.coverage);
  const isEven = parts.every((part) => part.searched.length === searched.length);
  return { searched, coverage: isEven ? coverage : catchingUp(coverage, new Date().toISOString()) };
}
