import { textAt } from '@/lib/kube/object';
import { isWhole, shardOf, type Share } from '@/lib/kube/share';
import type { Batch, ObjectChange, Source } from './source';
import { SourceError } from './source-error';

const TYPES = new Set(['ADDED', 'MODIFIED', 'DELETED']);

/**
 * Filters a source down to the objects whose uid belongs to this shard. Empty batches still pass,
 * since they may carry a version or end a page, and so do skips and failures. Sharding by cluster
 * needs no filter, because the other clusters are not read at all.
 */
export function withShardFilter(source: Source, share: Share): Source {
  if (isWhole(share) || share.by === 'cluster') return source;

  function isOurs({ type, object }: ObjectChange): boolean {
    if (!TYPES.has(type) || !object?.metadata) {
      throw new SourceError('server', 'the source gave a change that belongs to no object');
    }
    return shardOf(textAt(object.metadata, 'uid'), share.total) === share.shard;
  }

  async function* filtered(
    batches: AsyncIterable<Batch<ObjectChange>>,
  ): AsyncGenerator<Batch<ObjectChange>> {
    for await (const batch of batches) {
      // Bytes are a view of the page that they came in, and would keep all of it alive.
      const changes = batch.changes
        .filter(isOurs)
        .map((change) => ({ ...change, bytes: Buffer.from(change.bytes) }));
      yield { ...batch, changes };
    }
  }

  return {
    list: (signal) => filtered(source.list(signal)),
    watch: (...parameters) => filtered(source.watch(...parameters)),
    latestVersion: (signal) => source.latestVersion(signal),
  };
}
