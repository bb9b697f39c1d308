import { createHash, randomUUID } from 'node:crypto';
import { OPERATOR } from '@/lib/access/caller';
import { coverageOf } from '@/lib/api/coverage';
import type { ClusterInfo, FleetStatus } from '@/lib/api/features/fleet';
import type { Revision, ChangeSignal } from '@/lib/async/changes';
import type { Fleet } from '@/lib/cache/fleet';
import { type ScatterGather, readPart } from '@/lib/scatter/scatter-gather';
import type { ShardResults } from '@/lib/scatter/shard-results';

type Status = Pick<FleetStatus, 'items' | 'warnings' | 'shards'>;

/** What a replica says of itself. */
export interface PeerStatus extends Status {
  /** Kinds that are cached on request, and how long ago they were last asked for. */
  wanted: [kind: string, cluster: string, agoMs: number][];
  /** A digest of its rules and registries. */
  digest: string;
  /** Differs whenever anything that a stream topic reads may have changed there. */
  revision: string;
}

/** An edit on the hub reaches the replicas one after another. */
const ROUNDS_TO_AGREE = 10;

const DIFFERENT_RULES =
  'The replicas have different rules or registries, so equal objects may differ in health or be cached ' +
  'differently. Share them through --hub.';

export interface OwnStatus {
  status(): Status;
  /** The rules and registries in force, which all replicas should agree on. */
  configuration(): unknown;
  warn(warning: string): void;
  /** Takes what the others have said, before anyone is told that it has changed. */
  setPeers(results: ShardResults<PeerStatus>): void;
  /** Whatever the stream topics depend on in this replica. */
  changes: ChangeSignal;
}

/**
 * Returns a function that asks every shard for its status. It starts the caches that the others
 * were asked for, and raises `peerChanges` if anything has changed there since the last time.
 */
export function gossiper(
  fleet: Pick<Fleet, 'caches' | 'directory' | 'clock'>,
  shards: ScatterGather & { peerChanges: Revision },
  own: OwnStatus,
  signal: AbortSignal,
): () => Promise<void> {
  const process = randomUUID();
  let changes = 0;
  own.changes.subscribe(() => changes++, signal);
  const status = readPart((): PeerStatus => {
    const digest = createHash('sha256').update(JSON.stringify(own.configuration())).digest('hex');
    return { ...own.status(), wanted: wantedIn(fleet), digest, revision: `${process} ${changes}` };
  });
  const ask = shards.register('gossip', { status }, undefined);
  let differingRounds = 0;
  let lastSeen = '';
  return async () => {
    const results = await ask.status(null, OPERATOR);
    own.setPeers(results);
    const others = results.parts.filter((part) => part !== results.own);
    const seen = JSON.stringify([results.shards, others.map(({ revision }) => revision)]);
    if (seen !== lastSeen) shards.peerChanges.raise();
    lastSeen = seen;
    differingRounds = others.every(({ digest }) => digest === results.own.digest)
      ? 0
      : differingRounds + 1;
    own.warn(differingRounds > ROUNDS_TO_AGREE ? DIFFERENT_RULES : '');
    const served = new Map(fleet.directory.served.map((info) => [info.id, info]));
    for (const [id, cluster, agoMs] of results.parts.flatMap(({ wanted }) => wanted)) {
      const info = served.get(id);
      if (!info || fleet.caches.find(id)?.informerSets.has(cluster)) continue;
      // It goes idle when the others' do, or they would keep it cached for one another for good.
      fleet.caches.want(info, [cluster], fleet.clock.now() - agoMs);
    }
  };
}

function wantedIn({ caches, clock }: Pick<Fleet, 'caches' | 'clock'>): PeerStatus['wanted'] {
  return caches
    .all()
    .flatMap((kind) =>
      [...kind.informerSets]
        .filter(([cluster]) => !kind.isDefault && kind.isWantedIn(cluster))
        .map(([cluster, { lastWantedAt }]): PeerStatus['wanted'][number] => [
          kind.info.id,
          cluster,
          clock.now() - lastWantedAt,
        ]),
    );
}

/** This replica's present status, with what the others last said. */
export function mergeStatus(own: Status, latest: ShardResults<PeerStatus>): Status {
  const results = latest.map((part) => (part === latest.own ? own : part));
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
