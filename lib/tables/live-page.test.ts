import fc from 'fast-check';
import { expect, test } from 'vitest';
import { anyQuery, naiveAnswer } from '@/e2e/support/naive-query';
import {
  batchOf,
  keyOf,
  modelPod,
  planOf,
  storeOf,
  survivors,
  rowsOf,
} from '@/e2e/support/pod-model';
import { applyDelta, diffWindows } from '@/lib/api/delta';
import { LivePage } from './live-page';

const windowOf = (page) => ({ ...page.page(), coverage: { complete: true, clusters: [] } });
const overTheWire = (value) => JSON.parse(JSON.stringify(value));

/** A new pod, or with `target` a change or deletion of one that is there. */
const change = fc.record({
  pod: modelPod,
  target: fc.option(fc.nat(), { freq: 3 }),
  isDeleted: fc.boolean(),
});
const frames = fc.array(fc.array(change, { maxLength: 8 }), { maxLength: 20, size: 'max' });

test('a snapshot plus its deltas equals a fresh query under random changes', () => {
  let followed = 0;
  let refilled = 0;
  const start = fc.array(modelPod, { maxLength: 60, size: 'max' });
  fc.assert(
    fc.property(
      start,
      frames,
      anyQuery(15),
      fc.integer({ min: 1, max: 4 }),
      (first, all, query, margin) => {
        let pods = survivors(first);
        const store = storeOf(pods);
        const open = () =>
          new LivePage(rowsOf(store, query), planOf(query), query.offset, query.limit, margin);
        let page = open();
        let sent = windowOf(page);
        let received = overTheWire(sent);

        for (const frame of all) {
          const changes = frame.map(({ pod, target, isDeleted }) => {
            if (target === null || pods.length === 0) return pod;
            const { cluster, namespace, name } = pods[target % pods.length];
            return { ...pod, cluster, namespace, name, isDeleted };
          });
          store.apply(batchOf(changes));
          pods = survivors([...pods, ...changes]);
          if (page.catchUp()) followed++;
          else {
            page = open();
            refilled = refilled + 1;
          }

          const delta = diffWindows(sent, (sent = windowOf(page)));
          if (delta) received = applyDelta(received, overTheWire(delta));
          expect(received).toEqual(windowOf(open()));
          const { total, facets, rows } = received;
          expect({ total, facets, rows: rows.map(keyOf) }).toEqual(naiveAnswer(pods, query));
        }
      },
    ),
    { numRuns: 200 },
  );
  expect(refilled).toBeGreaterThan(0);
  expect(followed).toBeGreaterThan(refilled * 10);
});

test('when a row stops matching, the delta has only its removal, the next row and the counts', () => {
  const [base] = fc.sample(modelPod, 1);
  const pods = ['a', 'b', 'c'].map((name) => ({
    ...base,
    cluster: 'a',
    namespace: 'shop',
    name,
    isCrashing: true,
  }));
  const store = storeOf(pods);
  const page = new LivePage(rowsOf(store), planOf({ q: 'health:degraded' }), 0, 2);
  const before = windowOf(page);
  store.apply(batchOf([{ ...pods[0], isCrashing: false }]));
  expect(page.catchUp()).toBe(true);
  expect(diffWindows(before, windowOf(page))).toEqual({
    total: 2,
    remove: [0],
    insert: [{ index: 1, row: expect.objectContaining({ name: 'c' }) }],
    facets: { cluster: { a: 2 }, namespace: { shop: 2 }, health: { Degraded: 2 } },
  });
});

test('a page that has fallen behind the log asks to be made anew', () => {
  const store = storeOf([]);
  const page = new LivePage(rowsOf(store), planOf({}), 0, 10);
  store.apply(batchOf(fc.sample(modelPod, 9000)));
  expect(page.catchUp()).toBe(false);
});
