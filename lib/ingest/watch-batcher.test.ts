import { expect, test } from 'vitest';
import { pod } from '@/e2e/support/objects';
import { PODS } from '@/e2e/support/pod-model';
import { ManualClock } from '@/lib/async/manual-clock';
import { WatchBatcher } from './watch-batcher';

function start() {
  const clock = new ManualClock();
  const sent = [];
  const send = (_, informers) => new Promise((answer) => sent.push({ informers, answer }));
  const batcher = new WatchBatcher(PODS, send, clock, new AbortController().signal);
  const object = pod('cart');
  const bytes = Buffer.from(JSON.stringify(object));
  const change = { cluster: 'a', namespace: 'default', name: 'cart', type: 'ADDED', object, bytes };
  const add = (informer) => batcher.add(informer, { changes: [change], skipped: [] });
  return { clock, sent, add };
}

test('a change after a quiet time goes at once, and the next ones go together', async () => {
  const { clock, sent, add } = start();
  await add(1);
  await clock.advance(2);
  expect(sent.map(({ informers }) => informers)).toEqual([[1]]);
  await add(2);
  await clock.advance(20);
  await add(3);
  await clock.advance(20);
  expect(sent.map(({ informers }) => informers)).toEqual([[1], [2, 3]]);
});

test('watches wait while the main thread is behind, and no change is lost or reordered', async () => {
  const { clock, sent, add } = start();
  let added = 0;
  const adding = (async () => {
    for (; added < 2000; added++) await add(added);
  })();
  await clock.advance(1000);
  expect(sent).toHaveLength(2);
  expect(added).toBeLessThan(500);
  for (const { answer } of sent) {
    answer();
    await clock.advance(100);
  }
  await adding;
  expect(sent.flatMap(({ informers }) => informers)).toEqual([...Array(2000).keys()]);
});
