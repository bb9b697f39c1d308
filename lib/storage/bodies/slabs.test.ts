import { expect, test } from 'vitest';
import { Slabs } from './slabs';

test('a slab is given back once it is empty or sparse, and every block keeps its bytes', () => {
  const slabs = new Slabs();
  const blocks = Array.from({ length: 40 }, (_, index) => ({
    bytes: new Uint8Array(100_000).fill(index),
  }));
  for (const block of blocks) slabs.adopt(block);
  const [emptied, sparse, full] = [0, 10, 20].map((index) => blocks[index].bytes.buffer);
  for (const block of blocks.slice(0, 15)) slabs.release(block);
  expect([emptied.byteLength, sparse.byteLength > 0]).toEqual([0, true]);

  expect(slabs.gather(8)).toBe(false);
  expect([sparse.byteLength, full.byteLength > 0]).toEqual([0, true]);
  expect(slabs.liveBytes).toBe(25 * 100_000);
  expect(blocks.map(({ bytes }) => [bytes.length, bytes[0], bytes.at(-1)])).toEqual(
    blocks.map((_, index) => [100_000, index, index]),
  );
});
