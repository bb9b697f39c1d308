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
  rowsOf,
} from '@/e2e/support/pod-model';
import { allows, EVERYTHING } from '@/lib/access/scope';
import { FacetCounts } from '@/lib/tables/facets';
import { TablePart } from '@/lib/tables/table-part';
import { sumOf } from './aggregate';
import { readPage } from './paging';
import { ShardResults } from './shard-results';

/** `onRun` sees what each part sends. */
async function answer(stores, query, scope = EVERYTHING, onRun = (run) => run) {
  const plan = planOf(query);
  const parts = stores.map((store) => new TablePart(rowsOf(store, query, scope), plan));
  const share = { shard: 0, total: parts.length, by: 'uid' };
  const ask = async (spans) => {
    const runs = parts.map((part, shard) => ({ run: onRun(part.run(spans(shard))) }));
    return new ShardResults(share, runs[0], JSON.parse(JSON.stringify(runs)));
  };
  const { items, isExact } = await readPage(share, ask, query);
  expect(isExact).toBe(true);
  const facets = FacetCounts.sum(parts.map((part) => part.facets));
  return { total: sumOf(parts, ({ total }) => total), facets, rows: items.map(keyOf) };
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

test('a query equals a plain filter and sort', async () => {
  await fc.assert(
    fc.asyncProperty(somePods, anyQuery(30), async (pods, query) => {
      expect(await answer([storeOf(pods)], query)).toEqual(naiveAnswer(pods, query));
    }),
    { numRuns: 400 },
  );
});

test('a deep page of a table large enough to be sampled equals a plain filter and sort', async () => {
  expect(manyPods.length).toBeGreaterThan(8000);
  const store = storeOf(manyPods);
  await fc.assert(
    fc.asyncProperty(anyQuery(manyPods.length), async (query) => {
      expect(await answer([store], query)).toEqual(naiveAnswer(manyPods, query));
    }),
    { numRuns: 25 },
  );
});

test('the samples of a span are the keys at exactly their ranks', () => {
  const store = storeOf(manyPods);
  fc.assert(
    fc.property(anyQuery(manyPods.length), fc.integer({ min: 1, max: 300 }), (query, samples) => {
      const part = new TablePart(rowsOf(store, query), planOf(query));
      const span = { from: query.offset >> 1, to: manyPods.length };
      const { keys, stride } = part.run({ ...span, samples });
      expect(keys).toEqual(part.run(span).keys.filter((_, at) => at % stride === 0));
    }),
    { numRuns: 25 },
  );
});

test('rows split into random parts and merged equal the whole, under any scope', async () => {
  const owners = fc.infiniteStream(fc.nat(3));
  await fc.assert(
    fc.asyncProperty(
      somePods,
      owners,
      anyQuery(25),
      anyScope,
      async (pods, owner, query, scope) => {
        const shares = [[], [], [], []];
        for (const pod of pods) shares[owner.next().value].push(pod);
        const visible = pods.filter((pod) => allows(scope, pod.cluster, pod.namespace));
        expect(await answer(shares.map(storeOf), query, scope)).toEqual(
          naiveAnswer(visible, query),
        );
      },
    ),
    { numRuns: 300 },
  );
});

test('any deep page of uneven parts is exact, and takes a few pages of rows from each', async () => {
  const sizes = [0, 0, 0, 0, 0, 0, 1, 1, 1, 2];
  const stores = [0, 1, 2, 3].map((share) =>
    storeOf(manyPods.filter((_, at) => sizes[at % sizes.length] === share)),
  );
  await fc.assert(
    fc.asyncProperty(anyQuery(manyPods.length), async (query) => {
      let longest = 0;
      const measure = (run) => ((longest = Math.max(longest, run.keys.length)), run);
      expect(await answer(stores, query, EVERYTHING, measure)).toEqual(
        naiveAnswer(manyPods, query),
      );
      expect(longest).toBeLessThanOrEqual(query.limit + 350);
    }),
    { numRuns: 25 },
  );
});
