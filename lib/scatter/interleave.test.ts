import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { interleave } from './interleave';

const ascending = (a, b) => a - b;

test('streams that are cut into any chunks come out whole and in order', async () => {
  const anyStream = fc.array(fc.array(fc.nat(40), { maxLength: 4 }), { maxLength: 6 });
  await fc.assert(
    fc.asyncProperty(fc.array(anyStream, { maxLength: 4 }), async (streams) => {
      const sorted = streams.map(async function* (chunks) {
        const items = chunks.flat().sort(ascending);
        for (const { length } of chunks) yield items.splice(0, length);
      });
      const merged = [];
      for await (const chunk of interleave(sorted, ascending)) merged.push(...chunk);
      expect(merged).toEqual(streams.flat(2).sort(ascending));
    }),
  );
});

test('a stream that fails ends the others', async () => {
  const onEnd = vi.fn();
  async function* endless() {
    try {
      for (let item = 0; ; item++) yield [item];
    } finally {
      onEnd();
    }
  }
  async function* failing() {
    yield [0];
    throw new Error('lost');
  }
  const merged = interleave([endless(), failing()], ascending);
  await merged.next();
  await expect(merged.next()).rejects.toThrow('lost');
  await expect.poll(() => onEnd.mock.calls.length).toBe(1);
});
