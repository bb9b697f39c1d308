import { isCurrent, type ClusterCoverage, type ClusterState } from '@/lib/api/coverage';

/** When the parts of a cluster are in different states, the first of these is shown. */
export const PRECEDENCE: ClusterState[] = [
  'stale',
  'unreachable',
  'syncing',
  'forbidden',
  'uncached',
  'partial',
  'paused',
  'live',
  'absent',
];

/** A cluster's coverage in one shard that holds part of it, or why that shard gave none. */
export type ShardLine = { shard: number } & (
  { line: ClusterCoverage; lack?: undefined } | { line?: undefined; lack: string; since?: string }
);

const WITHOUT_ROWS: ClusterState[] = ['unreachable', 'forbidden', 'uncached', 'paused'];

/** Merges the shards' coverage of one cluster. `known` is used if none of them gave any. */
export function mergeLines(known: ClusterCoverage, held: ShardLine[]): ClusterCoverage {
  const said = held.flatMap(({ shard, line }) => (line ? [{ shard, line }] : []));
  const line = said.length > 0 ? worstOf(said) : known;
  // If some shard has no rows at all, the stale rows are not all that the cluster last had.
  const bare =
    line.state === 'stale'
      ? said.filter((one) => one.line.state !== 'stale' && !isCurrent(one.line.state))
      : [];
  const lacks = [
    ...held.flatMap(({ lack }) => lack ?? []),
    ...bare.map(({ shard }) => `shard ${shard} may have none of its rows`),
  ].join('; ');
  // In these states a missing shard would have had no rows either.
  const isMoot = ['absent', 'paused', 'forbidden'].includes(line.state);
  if (!lacks || isMoot || (line.state === 'uncached' && line.unselected)) return line;
  const { name, state, since } = line;
  const lostAt = held.flatMap((one) => (one.line ? [] : (one.since ?? []))).sort()[0] ?? since;
  if (said.length === 0)
    return {
      name,
      since: lostAt,
      state: 'unreachable',
      reason: 'ShardUnavailable',
      message: lacks,
    };
  const reason = line.reason ?? 'ShardUnavailable';
  const message = line.message ? `${lacks}; ${line.message}` : lacks;
  return state === 'live'
    ? { name, reason, message, since: lostAt, state: 'partial' }
    : { name, reason, message, since, state };
}

function worstOf(said: { shard: number; line: ClusterCoverage }[]): ClusterCoverage {
  const state = PRECEDENCE.find((one) => said.some(({ line }) => line.state === one))!;
  const worst = said.filter(({ line }) => line.state === state);
  const { shard, line } = worst.reduce((one, other) =>
    other.line.since < one.line.since ? other : one,
  );
  const listed = worst.reduce((sum, one) => sum + (one.line.listed ?? 0), 0);
  if (worst.length === said.length) return listed > 0 ? { ...line, listed } : line;
  const isHole = WITHOUT_ROWS.includes(state) && said.some((one) => isCurrent(one.line.state));
  const message = `in shard ${shard}: ${line.message}`;
  return { ...line, ...(listed > 0 && { listed }), message, state: isHole ? 'partial' : state };
}
