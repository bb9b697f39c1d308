import { createHash } from 'node:crypto';
import { OPERATOR } from '@/lib/access/caller';
import { coverageOf } from '@/lib/api/coverage';
import type { ClusterInfo, FleetStatus } from '@/lib/api/fleet';
import type { Fleet } from '@/lib/cache/fleet';
import type { ScatterGather } from '@/lib/scatter/scatter-gather';
import type { ShardResults } from '@/lib/scatter/shard-results';

type Status = Pick<FleetStatus, 'items' | 'warnings' | 'shards'>;

/** What a replica says of itself. */
export interface PeerStatus extends Status {
  /** Kinds that are cached on request, and how long ago they were last asked for. */
  wanted: [kind: string, cluster: string, agoMs: number][];
  /** Of its rules and registries. */
  digest: string;
}

/** An edit on the hub reaches the replicas one after another. */
const ROUNDS_TO_AGREE = 10;

const DIFFERENT_RULES =
  'The replicas have different rules or registries, so like objects may be judged or cached ' +
  'differently. Share them through --hub.';

/** Returns a function that hears from every shard, and starts the caches that others were asked for. */
export function gossiper(
  fleet: Fleet,
  shards: ScatterGather,
  own: { status(): Status; configuration(): unknown; warn(warning: string): void },
): () => Promise<ShardResults<PeerStatus>> {
  const gather = shards.read('gossip', (): PeerStatus => {
    const digest = createHash('sha256').update(JSON.stringify(own.configuration())).digest('hex');
    return { ...own.status(), wanted: wantedIn(fleet), digest };
  });
  let odds = 0;
  return async () => {
    const results = await gather(null, OPERATOR);
    odds = results.parts.every(({ digest }) => digest === results.own.digest) ? 0 : odds + 1;
    own.warn(odds > ROUNDS_TO_AGREE ? DIFFERENT_RULES : '');
    const served = new Map(fleet.directory.served.map((info) => [info.id, info]));
    for (const [id, cluster, agoMs] of results.parts.flatMap(({ wanted }) => wanted)) {
      const info = served.get(id);
      if (!info || fleet.caches.find(id)?.informerSets.has(cluster)) continue;
      // It goes idle when the others' do, or they would keep it cached for one another for good.
      fleet.caches.want(info, [cluster], fleet.clock.now() - agoMs);
    }
    return results;
  };
}

function wantedIn({ caches }: Fleet): PeerStatus['wanted'] {
  return caches
    .all()
    .flatMap((kind) =>
      [...kind.informerSets]
        .filter(([cluster]) => !kind.isDefault && kind.isWantedIn(cluster))
        .map(([cluster, { lastWantedAt }]): PeerStatus['wanted'][number] => [
          kind.info.id,
          cluster,
          Date.now() - lastWantedAt,
        ]),
    );
}

/** This replica's present status, with what the others last said. */
export function mergeStatus(own: Status, heard: ShardResults<PeerStatus>): Status {
  const results = heard.map((word) => (word === heard.own ? own : word));
  const coverage = results.cover(({ items }) => coverageOf(items));
  const lines = new Map(coverage.clusters.map((line) => [line.name, line]));
  const infos = results.map(({ items }) => new Map(items.map((info) => [info.name, info])));
  const items = own.items.map((info): ClusterInfo => {
    const { state, reason, message, since } = lines.get(info.name)!;
    const held = results
      .holdersOf(info.name)
      .flatMap((shard) => infos.partOf(shard)?.get(info.name) ?? []);
    return {
      ...info,
      state,
      reason,
      message,
      since,
      needsSignIn: [info, ...held].some(({ needsSignIn }) => needsSignIn),
      warnings: [...new Set(held.flatMap(({ warnings }) => warnings))],
    };
  });
  const theirs = results.byShard.flatMap((_, shard) =>
    (results.partOf(shard)?.warnings ?? [])
      .filter((warning) => !own.warnings.includes(warning))
      .map((warning) => `Shard ${shard}: ${warning}`),
  );
  const warnings = [...own.warnings, ...theirs];
  return { items, warnings, shards: results.shards };
}
