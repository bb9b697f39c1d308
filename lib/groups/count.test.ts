import { expect, test } from 'vitest';
import { LIMITS } from '@/lib/api/limits';
import { tally } from './count';

test('more combinations than the limit are refused before any value is read', () => {
  const slots = new Uint32Array(LIMITS.groupCombinations + 1).map((_, slot) => slot);
  const rows = {
    coded: ({ id }) =>
      id === 'name'
        ? { codes: slots, size: slots.length, valueOf: () => expect.unreachable() }
        : { codes: new Uint32Array(slots.length), size: 1, valueOf: () => null },
  };
  const byName = { view: { field: { id: 'name' } }, valuesOf: (cell) => [cell] };
  expect(() => tally(rows, slots, [byName], [])).toThrow('over the limit of 250,000 combinations');
});
