import { expect, test } from 'vitest';
import { toggleHealth } from './health-terms';

test('a status is added to, and taken from, those already chosen', () => {
  expect(toggleHealth('health:Degraded cart', 'Unknown')).toBe('cart health:degraded,unknown');
  expect(toggleHealth('a health:degraded b', 'Degraded')).toBe('a b');
});

test('a negated term and a quoted name are not taken for a choice', () => {
  const q = '-health:healthy "health:degraded"';
  expect(toggleHealth(q, 'Degraded')).toBe(`${q} health:degraded`);
});
