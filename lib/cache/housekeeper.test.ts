import { expect, test } from 'vitest';
import { Housekeeper } from './housekeeper';

function roundsOf(clusters, count) {
  const names = Array.from({ length: clusters }, (_, index) => `c${index}`);
  const housekeeper = new Housekeeper({ clusters: { names: () => names } });
  return { names, rounds: Array.from({ length: count }, () => housekeeper.nextRound()) };
}

test('a small fleet is reconciled whole in every round', () => {
  const { names, rounds } = roundsOf(100, 2);
  expect(rounds).toEqual([names, names]);
});

test('the clusters of a large fleet take turns, and none is left out', () => {
  const { names, rounds } = roundsOf(250, 6);
  expect(rounds.map(({ length }) => length)).toEqual([100, 100, 50, 100, 100, 50]);
  expect(rounds.flat()).toEqual([...names, ...names]);
});
