import { LRUCache } from 'lru-cache';
import { free } from '@/lib/async/garbage';
import { unpackBlock, type Block } from '@/lib/storage/bodies/block';
import type { CachedObject } from './cache';

/** Neighbours in a list mostly share a block, or one of a few. */
const BLOCKS_KEPT = 48;

/** All requests share it, so that many lists take no more memory than one. It goes with the last of them. */
let shared: WeakRef<LRUCache<Block, Buffer[]>> | undefined;

/** Returns a function that gives an object's JSON, which must be used before any other is asked for. */
export function unpacker(): (body: CachedObject['body']) => Buffer {
  const unpacked =
    shared?.deref() ??
    new LRUCache<Block, Buffer[]>({ max: BLOCKS_KEPT, dispose: ([first]) => free(first!) });
  shared = new WeakRef(unpacked);
  return (body) => {
    if (typeof body === 'string') return Buffer.from(body);
    const { block, place } = body;
    if (!unpacked.has(block)) unpacked.set(block, unpackBlock(block));
    return unpacked.get(block)![place]!;
  };
}
