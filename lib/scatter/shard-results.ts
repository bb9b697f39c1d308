import {
  coverageOf,
  describeShard,
  type ClusterCoverage,
  type Coverage,
  type RuleCoverage,
  type ShardCoverage,
} from '@/lib/api/coverage';
import { ApiError } from '@/lib/api/errors';
import { isWhole, shardOf, shardsOf, type Share } from '@/lib/kube/share';
import { compareText } from '@/lib/kube/text';
import { withKeys } from '@/lib/query/value-source';
import { sumOf } from './aggregate';
import { mergeLines, type ShardLine } from './cluster-lines';
import { mergeGaps } from './key-gaps';
import { ShardError } from './shard-error';

/** The results of one request to all shards. No object is in two of its parts. */
export class ShardResults<Part> {
  /** In shard order. */
  readonly parts: Part[];
  readonly errors: ShardCoverage[];

  constructor(
    readonly share: Share,
    /** This replica's part, which is not among the others if it holds no share. */
    readonly own: Part,
    readonly byShard: readonly (Part | ShardError)[],
  ) {
    this.parts = byShard.filter((one): one is Part => !(one instanceof ShardError));
    this.errors = byShard.flatMap((one) => (one instanceof ShardError ? [one.coverage] : []));
  }

  /** Undefined for a server that is not sharded. */
  get shards(): ShardCoverage[] | undefined {
    if (isWhole(this.share)) return undefined;
    return this.byShard.map((one, shard) =>
      one instanceof ShardError ? one.coverage : { shard, state: 'live', message: '' },
    );
  }

  partOf(shard: number): Part | undefined {
    const one = this.byShard[shard];
    return one instanceof ShardError ? undefined : one;
  }

  /** The shards that may have objects of this cluster. */
  holdersOf(cluster: string): number[] {
    const { by, total } = this.share;
    return by === 'cluster' ? [shardOf(cluster, total)] : shardsOf(this.share);
  }

  map<Other>(change: (part: Part) => Other): ShardResults<Other> {
    const byShard = this.byShard.map((one) => (one instanceof ShardError ? one : change(one)));
    return new ShardResults(this.share, change(this.own), byShard);
  }

  /**
   * For an answer that also uses a later request: a shard is missing if it is missing from either.
   */
  and(later: ShardResults<unknown>): ShardResults<Part> {
    const isAlike = later.share === this.share;
    const byShard = this.byShard.map((one, shard) => {
      if (!isAlike) return resharded(shard);
      const other = later.byShard[shard];
      return other instanceof ShardError ? other : one;
    });
    return new ShardResults(this.share, this.own, byShard);
  }

  /** Throws unless every shard answered. `what` begins the sentence. */
  demandAll(what: string): void {
    if (this.errors.length === 0) return;
    const causes = this.errors.map((one) => describeShard(one, this.share.total));
    throw new ApiError('unavailable', `${what}, because ${causes.join('; ')}.`);
  }

  /** Merges the coverage of the parts. A part for which `of` gives undefined is left out. */
  cover(of: (part: Part) => Coverage | undefined): Coverage {
    const { shards } = this;
    const own = of(this.own);
    if (!shards) return own ?? coverageOf([]);
    const coverages = this.byShard.map((one) => (one instanceof ShardError ? undefined : of(one)));
    const lines = coverages.map((one) => one && new Map(one.clusters.map(byName)));
    // What this replica knows of a cluster is used where the shards that hold it give nothing.
    const known = new Map([...coverages, own].flatMap((one) => one?.clusters.map(byName) ?? []));
    const clusters = [...known.keys()].sort(compareText).map((name) => {
      const held = this.holdersOf(name).flatMap((shard): ShardLine[] => {
        const line = lines[shard]?.get(name);
        if (line) return [{ shard, line }];
        const { state, since } = shards[shard]!;
        if (state !== 'live')
          return [{ shard, since, lack: describeShard(shards[shard]!, shards.length) }];
        return lines[shard] ? [{ shard, lack: `shard ${shard} does not read it` }] : [];
      });
      return mergeLines(known.get(name)!, held);
    });
    const rules = mergeRules(coverages.flatMap((one) => one?.rules ?? []));
    const complete = coverageOf(clusters).complete && this.errors.length === 0;
    const keys = mergeGaps(
      coverages.flatMap((one) => one ?? []),
      this.errors.length === 0,
    );
    return withKeys({ complete, clusters, ...(rules && { rules }), shards }, keys);
  }
}

export function resharded(shard: number): ShardError {
  return new ShardError({ shard, state: 'mismatched', message: 'the shards have just changed' });
}

function byName(line: ClusterCoverage): [string, ClusterCoverage] {
  return [line.name, line];
}

function mergeRules(all: RuleCoverage[]): RuleCoverage | undefined {
  const counted = all.filter(({ total }) => total !== undefined);
  if (!counted[0]) return all[0];
  const done = sumOf(counted, (one) => one.done);
  const total = sumOf(counted, (one) => one.total);
  return { ...counted[0], done, total };
}
