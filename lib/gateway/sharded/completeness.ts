import type { ShardCoverage } from '@/lib/api/coverage';
import { Completeness } from '@/lib/gateway/reads/completeness';
import type { Reading, Standing } from '@/lib/gateway/reads/reading';
import type { ShardResults } from '@/lib/scatter/shard-results';

/** The shards that did not answer, and have a share of these clusters. */
export function errorsIn(results: ShardResults<unknown>, clusters: string[]): ShardCoverage[] {
  const holders = new Set(clusters.flatMap((cluster) => results.holdersOf(cluster)));
  return results.errors.filter(({ shard }) => holders.has(shard));
}

export function completenessOf(
  reading: Reading,
  results: ShardResults<{ standing: Standing }>,
): Completeness {
  const all = (name: 'listed' | 'unlisted'): string[] =>
    [...new Set(results.parts.flatMap(({ standing }) => standing[name]))].sort();
  const listed = all('listed');
  const unlisted = all('unlisted');
  const coverage = results.cover((part) => part.standing.coverage);

  // As after a restart while a cluster is down: the others' rows are then only some of it.
  const known = results.map(({ standing }) => new Set([...standing.listed, ...standing.unlisted]));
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
  const errors = [...errorsIn(results, reading.clusters()), ...bare.slice(0, 1)];
  return new Completeness(reading, { coverage, listed, unlisted }, errors);
}
