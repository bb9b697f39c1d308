import type { ShardCoverage } from '@/lib/api/coverage';
import { Completeness } from '@/lib/gateway/reads/completeness';
import type { ResourceRead, ListState } from '@/lib/gateway/reads/resource-read';
import type { ShardResults } from '@/lib/scatter/shard-results';

/** The shards that did not answer, and hold part of these clusters. */
export function errorsIn(results: ShardResults<unknown>, clusters: string[]): ShardCoverage[] {
  const holders = new Set(clusters.flatMap((cluster) => results.holdersOf(cluster)));
  return results.errors.filter(({ shard }) => holders.has(shard));
}

export function completenessOf(
  read: ResourceRead,
  results: ShardResults<{ listState: ListState }>,
): Completeness {
  const all = (name: 'listed' | 'unlisted'): string[] =>
    [...new Set(results.parts.flatMap(({ listState }) => listState[name]))].sort();
  const listed = all('listed');
  const unlisted = all('unlisted');
  const coverage = results.cover((part) => part.listState.coverage);

  // A shard may have no list, as after a restart while the cluster is down. The others' rows are
  // then incomplete.
  const known = results.map(
    ({ listState }) => new Set([...listState.listed, ...listState.unlisted]),
  );
  const bare = listed.flatMap((cluster) =>
    results
      .holdersOf(cluster)
      .filter((shard) => known.partOf(shard)?.has(cluster) === false)
      .map((shard): ShardCoverage => ({
        shard,
        state: 'missing',
        message: `it has no list from "${cluster}"`,
      })),
  );
  const errors = [...errorsIn(results, read.clusters()), ...bare.slice(0, 1)];
  return new Completeness(read, { coverage, listed, unlisted }, errors);
}
