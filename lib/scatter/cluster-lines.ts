import { isCurrent, type ClusterCoverage, type ClusterState } from '@/lib/api/coverage';

/** The state that speaks for a cluster is the first of these that any part of it is in. */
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

/** What one shard says of a cluster that it has a share of, or why it says nothing. */
export type Held = { shard: number } & (
  { line: ClusterCoverage; lack?: undefined } | { line?: undefined; lack: string; since?: string }
);

const WITHOUT_ROWS: ClusterState[] = ['unreachable', 'forbidden', 'uncached', 'paused'];

/** One line for a cluster. `known` is what any replica says of it. */
export function mergeLines(known: ClusterCoverage, held: Held[]): ClusterCoverage {
  const said = held.flatMap(({ shard, line }) => (line ? [{ shard, line }] : []));
  const line = said.length > 0 ? worstOf(said) : known;
  // Stale rows must not pass for all that the cluster last had.
  const bare =
    line.state === 'stale'
      ? said.filter((one) => one.line.state !== 'stale' && !isCurrent(one.line.state))
      : [];
  const lacks = [
    ...held.flatMap(({ lack }) => lack ?? []),
    ...bare.map(({ shard }) => `shard ${shard} may have none of its rows`),
  ].join('; ');
  // No shard could have added to these.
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
