import { expect, test } from 'vitest';
import { moved, orderOf, placesFor, suggestPlan } from './wave-plan';

const suggested = (...clusters: string[]) =>
  suggestPlan(clusters, (name) => name.startsWith('prod'));

test('unprotected clusters go first, then one protected cluster, then the rest', () => {
  expect(suggested('dev', 'prod-a', 'prod-b', 'prod-c', 'test').order).toEqual([
    ['dev', 'test'],
    ['prod-a'],
    ['prod-b', 'prod-c'],
  ]);
  expect(suggested('a', 'b', 'c').order).toEqual([['a'], ['b', 'c']]);
});

test('moving a cluster leaves no empty wave, and can begin a new one at either end', () => {
  const order = [['a'], ['b', 'c']];
  expect(moved(order, 'a', 1)).toEqual([['a', 'b', 'c']]);
  expect(moved(order, 'c', -1)).toEqual([['c'], ['a'], ['b']]);
  expect(moved(order, 'b', 2)).toEqual([['a'], ['c'], ['b']]);
});

test('after another dry run, a new cluster joins the last wave and one that is out of play leaves', () => {
  expect(orderOf(suggested('dev', 'prod-a', 'prod-b'), ['dev', 'prod-b', 'new'])).toEqual([
    ['dev'],
    ['prod-b', 'new'],
  ]);
});

test('a cluster is offered no move that changes nothing', () => {
  const order = [['a'], ['b', 'c'], ['d']];
  expect([...'abd'].map((name) => placesFor(order, name))).toEqual([
    [1, 2, 3],
    [-1, 0, 2, 3],
    [-1, 0, 1],
  ]);
});
