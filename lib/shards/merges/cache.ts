import type { CacheEntry, CacheReport } from '@/lib/api/cache';
import type { CacheChange, CachePreview } from '@/lib/api/registries';
import { groupBy, sumOf } from '@/lib/scatter/aggregate';
import { PRECEDENCE } from '@/lib/scatter/cluster-lines';
import type { ShardResults } from '@/lib/scatter/shard-results';

export function mergeCacheReports({ parts, shards }: ShardResults<CacheReport>): CacheReport {
  const entries = groupBy(
    parts.flatMap(({ items }) => items),
    ({ kind, cluster }) => `${kind} ${cluster}`,
  );
  return {
    residentBytes: sumOf(parts, ({ residentBytes }) => residentBytes),
    budgetBytes: sumOf(parts, ({ budgetBytes }) => budgetBytes),
    items: entries.map(mergeEntries),
    shards,
  };
}

function mergeEntries(alike: CacheEntry[]): CacheEntry {
  const rankOf = ({ state }: CacheEntry): number => PRECEDENCE.indexOf(state);
  const sum = (name: 'objects' | 'bytes' | 'changes' | 'changesPerSecond' | 'relists'): number =>
    sumOf(alike, (entry) => entry[name]);
  return {
    ...alike.reduce((worst, entry) => (rankOf(entry) < rankOf(worst) ? entry : worst)),
    objects: sum('objects'),
    bytes: sum('bytes'),
    changes: sum('changes'),
    relists: sum('relists'),
    changesPerSecond: Math.round(sum('changesPerSecond') * 10) / 10,
    lastEventAt:
      alike
        .flatMap(({ lastEventAt }) => lastEventAt ?? [])
        .sort()
        .at(-1) ?? null,
  };
}

export function mergeCachePreviews(results: ShardResults<CachePreview>): CachePreview {
  results.demandAll('What would change cannot be counted');
  const { own, parts } = results;
  const idOf = ({ objects, ...change }: CacheChange): string => JSON.stringify(change);
  const summed = (name: 'starts' | 'stops'): CacheChange[] =>
    groupBy(
      parts.flatMap((part) => part[name]),
      idOf,
    )
      .map((alike) => ({ ...alike[0]!, objects: sumOf(alike, ({ objects }) => objects) }))
      .sort((a, b) => b.objects - a.objects);
  return { ...own, starts: summed('starts'), stops: summed('stops') };
}
