import {
  coverageOf,
  isAccountedFor,
  unselectedKindsOf,
  type ClusterCoverage,
  type Coverage,
} from '@/lib/api/coverage';
import { listSome } from '@/lib/clusters/status';
import { withKeys } from '@/lib/query/value-source';
import { PRECEDENCE } from './cluster-lines';
import { mergeGaps } from './key-gaps';
import { catchingUp } from './paging';
import type { ShardResults } from './shard-results';

/** The coverage of an answer that draws on several kinds. A cause names the kinds that it is about. */
export function combineCoverage(byKind: [kind: string, coverage: Coverage][]): Coverage {
  const lines = new Map<string, [kind: string, line: ClusterCoverage][]>();
  for (const [kind, { clusters }] of byKind) {
    for (const line of clusters) {
      if (!lines.get(line.name)?.push([kind, line])) lines.set(line.name, [[kind, line]]);
    }
  }
  const rules = byKind.find(([, coverage]) => coverage.rules)?.[1].rules;
  const clusters = [...lines.keys()].sort().map((name) => {
    const own = lines.get(name)!;
    const unselectedKinds = unselectedKindsOf(own.map(([, line]) => line));
    return { ...combine(own), ...(unselectedKinds.length > 0 && { unselectedKinds }) };
  });
  const told = byKind.flatMap(([, { shards }]) => (shards ? [shards] : []));
  const lacking = told.find((shards) => shards.some(({ state }) => state !== 'live'));
  const shards = lacking ?? told[0];
  const complete = coverageOf(clusters).complete && !lacking;
  const keys = mergeGaps(
    byKind.map(([, coverage]) => coverage),
    !lacking,
  );
  return withKeys({ complete, clusters, ...(rules && { rules }), ...(shards && { shards }) }, keys);
}

function combine(lines: [kind: string, line: ClusterCoverage][]): ClusterCoverage {
  // A fault must not hide behind a kind that the registries leave out.
  const selected = lines.filter(([, line]) => !line.unselected);
  const isFaulty = selected.some(([, line]) => !isAccountedFor(line.state));
  if (isFaulty && selected.length < lines.length) return combine(selected);
  const state = PRECEDENCE.find((one) => lines.some(([, line]) => line.state === one));
  const worst = lines.filter(([, line]) => line.state === state);
  const { listed, ...line } = worst[0]![1];
  const isOfWholeCluster = lines.every(([, one]) => one.state === state || one.state === 'absent');
  if (isOfWholeCluster) return line;
  if (worst.every(([, one]) => one.cutByRights)) {
    // A fault is shown ahead of a user's missing permissions, which they already know of.
    const others = lines.filter(([, one]) => !one.cutByRights);
    const fault = others.length > 0 ? combine(others) : undefined;
    if (fault && !['live', 'absent'].includes(fault.state)) return fault;
    const some = lines.find(([, one]) => one.cutByRights && one.state === 'partial')?.[1];
    return {
      ...line,
      state: 'partial',
      message: some?.message ?? 'your permissions cover only some kinds',
    };
  }
  const kinds = listSome(worst.map(([kind]) => kind));
  const isHole = state === 'forbidden' || state === 'uncached';
  return { ...line, state: isHole ? 'partial' : line.state, message: `${kinds}: ${line.message}` };
}

/** What a shard says of an answer that draws on whichever kinds are cached. */
export interface CachedKindsPart {
  searched: string[];
  coverage: Coverage;
}

/** The kinds of which something is cached and may be read, from the coverage of each. */
export function kindsSearched(byKind: [kind: string, coverage: Coverage][]): string[] {
  return byKind
    .filter(([, { clusters }]) =>
      clusters.some(({ state }) => state !== 'uncached' && state !== 'forbidden'),
    )
    .map(([kind]) => kind);
}

/**
 * A replica that has just started lacks, for a moment, the kinds that were cached on request. That
 * leaves a hole only if objects are divided. With whole clusters, each may have kinds of its own.
 */
export function mergeCachedKinds(results: ShardResults<CachedKindsPart>): CachedKindsPart {
  const { own, parts } = results;
  const searched = [...new Set([own, ...parts].flatMap((part) => part.searched))].sort();
  const coverage = results.cover((part) => part.coverage);
  const isEven =
    results.share.by === 'cluster' ||
    parts.every((part) => part.searched.length === searched.length);
  return { searched, coverage: isEven ? coverage : catchingUp(coverage, new Date().toISOString()) };
}
