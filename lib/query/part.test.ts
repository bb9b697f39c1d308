import fc from 'fast-check';
import { expect, test } from 'vitest';
import { anyQuery, naiveAnswer } from '@/e2e/support/naive-query';
import {
  CLUSTERS,
  keyOf,
  modelPod,
  NAMESPACES,
  planOf,
  storeOf,
  survivors,
} from '@/e2e/support/pod-model';
import { allows, EVERYTHING } from '@/lib/access/scope';
import { mergeParts } from './part';
import { TablePart } from './table-part';

function answer(stores, query, scope = EVERYTHING, wrap = (part) => part) {
  const plan = planOf(query, scope);
  const parts = stores.map(({ table }) => wrap(new TablePart(table, plan)));
  const page = mergeParts(parts, plan.order, query.offset, query.limit);
  return { ...page, rows: page.rows.map(keyOf) };
}

const somePods = fc.array(modelPod, { maxLength: 90, size: 'max' }).map(survivors);
const manyPods = survivors(fc.sample(modelPod, 20_000));

const anyScope = fc
  .array(fc.oneof(fc.constant('all'), fc.constant(undefined), fc.subarray(NAMESPACES)), {
    minLength: CLUSTERS.length,
    maxLength: CLUSTERS.length,
  })
  .map((grants) => ({
    key: JSON.stringify(grants),
    namespacesIn(cluster) {
      const grant = grants[CLUSTERS.indexOf(cluster)];
      return Array.isArray(grant) ? new Set(grant) : grant;
    },
  }));

test('a query equals a plain filter and sort', () => {
  fc.assert(
    fc.property(somePods, anyQuery(30), (pods, query) => {
      expect(answer([storeOf(pods)], query)).toEqual(naiveAnswer(pods, query));
    }),
    { numRuns: 400 },
  );
});

test('a deep page of a table large enough to be sampled equals a plain filter and sort', () => {
  expect(manyPods.length).toBeGreaterThan(8000);
  const store = storeOf(manyPods);
  fc.assert(
    fc.property(anyQuery(manyPods.length), (query) => {
      expect(answer([store], query)).toEqual(naiveAnswer(manyPods, query));
    }),
    { numRuns: 40 },
  );
});

test('rows split into random parts and merged equal the whole, under any scope', () => {
  const owners = fc.infiniteStream(fc.nat(3));
  fc.assert(
    fc.property(somePods, owners, anyQuery(25), anyScope, (pods, owner, query, scope) => {
      const shares = [[], [], [], []];
      for (const pod of pods) shares[owner.next().value].push(pod);
      const visible = pods.filter((pod) => allows(scope, pod.cluster, pod.namespace));
      expect(answer(shares.map(storeOf), query, scope)).toEqual(naiveAnswer(visible, query));
    }),
    { numRuns: 300 },
  );
});

test('a deep page takes about a page of rows from each part, not every earlier row', () => {
  const stores = [0, 1, 2].map((share) => storeOf(manyPods.filter((_, at) => at % 3 === share)));
  const query = { terms: [], sorts: ['node'], sort: 'node', offset: 7000, limit: 10 };
  let shipped = 0;
  const counting = (part) => ({
    total: part.total,
    facets: part.facets,
    countBefore: (key) => part.countBefore(JSON.parse(JSON.stringify(key))),
    slice(from, to) {
      shipped += to - from;
      return part.slice(from, to);
    },
  });
  expect(answer(stores, query, EVERYTHING, counting)).toEqual(naiveAnswer(manyPods, query));
  expect(shipped).toBeLessThan(100);
});
