import { expect, test } from 'vitest';
import { groupsOf, instancesOf, matching } from './instances';

function instances(items, states = {}) {
  const clusters = Object.entries(states).map(([name, state]) => ({ name, state }));
  const plain = { controller: 'tracking', state: 'running', message: '', lastError: null };
  return instancesOf({
    items: items.map((item) => ({ ...plain, ...item })),
    coverage: { clusters },
  });
}

test('failures and warnings sort first among groups and within one, and a start moves nothing', () => {
  const groups = groupsOf(
    instances([
      { crd: 'a', cluster: 'eu-10', state: 'starting' },
      { crd: 'a', cluster: 'eu-2' },
      { crd: 'b', cluster: 'eu-2', message: 'Bad annotation' },
      { crd: 'c', cluster: 'eu-2' },
      { crd: 'c', cluster: 'eu-10', state: 'failing' },
    ]),
  );
  expect(groups.map((group) => [group.id, ...group.instances.map((one) => one.cluster)])).toEqual([
    ['tracking/c', 'eu-10', 'eu-2'],
    ['tracking/b', 'eu-2'],
    ['tracking/a', 'eu-2', 'eu-10'],
  ]);
});

test('an instance in a cluster that is not live does not count as running', () => {
  const states = { east: 'live', west: 'stale', north: 'paused' };
  const items = Object.keys(states).map((cluster) => ({ crd: 'a', cluster }));
  const statuses = instances(items, states).map(({ status }) => status);
  expect(statuses).toEqual(['running', 'lapsed', 'lapsed']);
});

test('every word of a filter must be found, within the scope', () => {
  const all = instances([
    { crd: 'kilns', cluster: 'east', lastError: { message: 'Forbidden' } },
    { crd: 'kilns', cluster: 'west' },
  ]);
  expect(matching(all, ' KILN forbidden', [])).toEqual([all[0]]);
  expect(matching(all, 'kiln', ['west'])).toEqual([all[1]]);
});
