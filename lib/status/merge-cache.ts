import type { CacheEntry, CacheReport } from '@/lib/api/cache';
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
