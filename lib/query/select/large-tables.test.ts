import fc from 'fast-check';
import { expect, test } from 'vitest';
import { batchOf, modelPod, planOf, rowsOf, storeOf } from '@/e2e/support/pod-model';
import { matches } from '@/lib/query/filter';
import { compareKeys, sortKeyOf } from '@/lib/query/order';

// The shortcuts for large tables begin at 20,000 rows, which the property tests never have.
const pods = fc.sample(modelPod, 26_000).map((pod, at) => ({
  ...pod,
  name: `shop-${pod.name}-${at}`,
  labels: { ...pod.labels, id: `v${at % 5000}` },
}));
const store = storeOf(pods);

function expectPlainAnswers(parameters) {
  const rows = rowsOf(store);
  const { filter, order } = planOf(parameters);
  const sorted = [...rows.select()]
    .map((slot) => ({ slot, row: rows.get(slot) }))
    .filter(({ row }) => matches(filter, row))
    .map(({ slot, row }) => ({ slot, key: sortKeyOf(order, row) }))
    .sort((a, b) => compareKeys(order, a.key, b.key))
    .map(({ slot }) => slot);
  const slots = rows.select(filter);
  expect(slots.length).toBe(sorted.length);
  expect(slots.length).toBeGreaterThan(0);
  for (const share of [0, 0.2, 0.5, 0.999, 1.1]) {
    const from = Math.floor(share * slots.length);
    expect(rows.pick(order, slots, from, from + 100).sort()).toEqual(
      sorted.slice(from, from + 100).sort(),
    );
  }
}

test.each(['', 'name', '-name', 'node', '-restarts', 'age', '-health'])(
  'each page sorted by "%s" is that of a plain sort',
  (sort) => expectPlainAnswers({ sort }),
);

test.each([
  'v12',
  'id=v7',
  'label:id=v33 web',
  'name:shop-db-1a* label:id',
  'ip-10-0-1',
  'restarts>4',
  '-restarts>=1',
  'CART',
])('%s matches what a plain filter does', (q) => expectPlainAnswers({ q }));

test('pages follow rows that come and go, even under names that begin otherwise', () => {
  expectPlainAnswers({ sort: 'name' });
  store.apply(batchOf(pods.slice(0, 300).map((pod) => ({ ...pod, isDeleted: true }))));
  store.apply(batchOf(pods.slice(0, 200).map((pod) => ({ ...pod, name: `shop-0${pod.name}` }))));
  expectPlainAnswers({ sort: 'name' });
  store.apply(
    batchOf(pods.slice(0, 50).map((pod) => ({ ...pod, name: `a${pod.name}`, node: 'a' }))),
  );
  for (const sort of ['name', 'node']) expectPlainAnswers({ sort });
});
