import { OPERATOR } from '@/lib/access/caller';
import { shardOf, shardsOf } from '@/lib/kube/share';
import { type ScatterGather, type OpenStream, streamPart } from '@/lib/scatter/scatter-gather';
import { asShardError } from '@/lib/scatter/shard-error';

/**
 * Returns a function that runs the work in the same replica, whichever replica calls it. That is
 * the first one that answers, counting from the shard of the request's id.
 */
export function atOneReplica<Request extends { id: string }, Result>(
  shards: ScatterGather,
  name: string,
  work: (request: Request) => Promise<Result>,
  signal: AbortSignal,
): (request: Request) => Promise<Result> {
  const once = streamPart(async function* (request: Request) {
    yield await work(request);
  });
  const open = shards.register(name, { once }, undefined).once as OpenStream<Request, Result>;
  return async (request) => {
    const { share } = shards;
    const first = shardOf(request.id, share.total);
    for (const shard of shardsOf(share).map((step) => (first + step) % share.total)) {
      if (shard === share.shard) break;
      try {
        for await (const result of open(shard, request, OPERATOR, signal)) return result;
      } catch (error) {
        asShardError(error);
      }
    }
    return work(request);
  };
}
