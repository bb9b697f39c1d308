import { expect, test } from 'vitest';
import { replacePath, withTerms } from './terms';

test('a term is added once', () => {
  expect(withTerms('cart ns:shop', ['ns:shop', '-has:zone'])).toBe('cart ns:shop -has:zone');
  expect(withTerms('', ['ns:shop'])).toBe('ns:shop');
});

test('a path is replaced only where it is a whole key', () => {
  const q = '-.a.b:.a.b has:.a.b .a.bc>1 ".a.b"';
  expect(replacePath(q, '.a.b', '.a[*].b')).toBe('-.a[*].b:.a.b has:.a[*].b .a.bc>1 ".a.b"');
});
