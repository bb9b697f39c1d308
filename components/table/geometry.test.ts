import fc from 'fast-check';
import { expect, test } from 'vitest';
import { WINDOW_ROWS, windowOffset } from './geometry';

test('a window holds the rows in view, and is not exchanged while they stay', () => {
  fc.assert(
    fc.property(fc.nat(10_000), fc.nat(1_000_000), fc.nat(200), (chunk, start, height) => {
      const range = { start, end: start + height };
      const offset = windowOffset(chunk * 100, range);
      expect(offset).toBeLessThanOrEqual(range.start);
      expect(offset + WINDOW_ROWS).toBeGreaterThanOrEqual(range.end);
      expect(windowOffset(offset, range)).toBe(offset);
    }),
  );
});
