import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ObjectText } from './object-text';

test('a part of an object equals that part of the whole, wherever else its key occurs', () => {
  const key = fc.constantFrom('spec', 'status', 'metadata', 'a', ',"status":{', ',"spec":{');
  const { map } = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 3 }, key, tie('map'), fc.array(tie('map'), { maxLength: 2 })),
    map: fc.dictionary(key, tie('value'), { maxKeys: 4, noNullPrototype: true }),
  }));
  const check = (first, metadata, last) => {
    const object = { ...first, ...last, metadata: { ...metadata, name: 'cart' } };
    const text = new ObjectText(JSON.stringify(object));
    expect(text.status()).toEqual(object.status);
    expect(text.withMetadata().metadata).toEqual(object.metadata);
  };
  fc.assert(fc.property(map, map, map, check), { numRuns: 1000 });
});
