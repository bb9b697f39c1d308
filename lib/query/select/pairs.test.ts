import fc from 'fast-check';
import { expect, test } from 'vitest';
import { numberPairs } from './pairs';

test.each([8, 2000])(
  'with %d codes a side, each distinct pair gets one number that leads back to it',
  (size) => {
    const property = fc.property(
      fc.array(fc.tuple(fc.nat(7), fc.nat(7)), { size: 'medium' }),
      (pairs) => {
        const codes = Uint32Array.from(pairs, ([left]) => left);
        const { lefts, rights } = numberPairs(
          { codes, size },
          { codes: Uint32Array.from(pairs, ([, right]) => right), size },
        );
        expect([...codes].map((number) => [lefts[number], rights[number]])).toEqual(pairs);
        expect(lefts).toHaveLength(new Set(pairs.map(String)).size);
      },
    );
    fc.assert(property);
  },
);
