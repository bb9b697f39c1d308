import { OPERATOR } from '@/lib/access/caller';
import { shardOf, shardsOf } from '@/lib/kube/share';
import type { ScatterGather } from '@/lib/scatter/scatter-gather';
import { asShardError } from '@/lib/scatter/shard-error';

/** Work that every replica hands to the same one: the first from its id's shard on that answers. */
export function atOneReplica<Request extends { id: string }, Result>(
  shards: ScatterGather,
  name: string,
  work: (request: Request) => Promise<Result>,
  signal: AbortSignal,
): (request: Request) => Promise<Result> {
  const flows = shards.flow(name, async function* (request: Request) {
    yield await work(request);
  });
  return async (request) => {
    const { share } = shards;
    const first = shardOf(request.id, share.total);
    for (const shard of shardsOf(share).map((step) => (first + step) % share.total)) {
      if (shard === share.shard) break;
      try {
        for await (const result of flows(shard)(request, OPERATOR, signal)) return result;
      } catch (error) {
        asShardError(error);
      }
    }
    return work(request);
  };
}
