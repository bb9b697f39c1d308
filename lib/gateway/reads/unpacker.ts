import { LRUCache } from 'lru-cache';
import { unpackBlock, type Block } from '@/lib/storage/bodies/block';
import type { CachedObject } from './cache';

/** Neighbours in a list mostly share a block, or one of a few. */
const BLOCKS_KEPT = 16;

/** Returns a function that gives an object's JSON, and remembers the last blocks that it unpacked. */
export function unpacker(): (body: CachedObject['body']) => Buffer {
  const unpacked = new LRUCache<Block, Buffer[]>({ max: BLOCKS_KEPT });
  return (body) => {
    if (typeof body === 'string') return Buffer.from(body);
    const { block, place } = body;
    if (!unpacked.has(block)) unpacked.set(block, unpackBlock(block));
    return unpacked.get(block)![place]!;
  };
}
