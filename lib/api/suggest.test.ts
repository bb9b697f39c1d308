import { expect, test } from 'vitest';
import { didYouMean } from './suggest';

const CHOICES = ['healthy', 'degraded', 'pods', 'deployments', 'available'];

test.each([
  ['helthy', 'healthy'],
  ['pdos', 'pods'],
  ['deploym', 'deployments'],
])('%s is taken for %s', (typed, meant) => {
  expect(didYouMean(typed, CHOICES)).toBe(` Did you mean "${meant}"?`);
});

test.each(['unhealthy', 'not-available', 'broken', 'x'])('%s gets no suggestion', (typed) => {
  expect(didYouMean(typed, CHOICES)).toBe('');
});
