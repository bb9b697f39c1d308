import { expect, test } from 'vitest';
import { collectEvents } from '@/e2e/support/product/events';
import { HEARTBEAT_MS } from '@/lib/api/stream';
import { ManualClock } from '@/lib/async/manual-clock';
import { EventStream } from './event-stream';

function windowOf(frame, columns = []) {
  const rows = [{ name: `${frame}`.padEnd(10_000, '.') }];
  const facets = { cluster: {}, namespace: {}, health: {} };
  return { total: frame, columns, rows, facets, coverage: { complete: true, clusters: [] } };
}

test('a stalled reader is sent few frames, and on waking still reaches the present', async () => {
  const lifetime = new AbortController();
  const stream = new EventStream({}, new ManualClock(), lifetime);
  for (let frame = 1; frame <= 1000; frame++) stream.sink(0).update(windowOf(frame));
  const seen = collectEvents(stream.body);
  await expect.poll(() => seen.window).toEqual(windowOf(1000));
  expect(seen.events.length).toBeLessThan(10);
  lifetime.abort();
  await expect.poll(() => seen.hasEnded).toBe(true);
});

test('an idle stream sends heartbeats, and one that nobody reads is closed', async () => {
  const clock = new ManualClock();
  const idle = new AbortController();
  const stalled = new AbortController();
  const seen = collectEvents(new EventStream({}, clock, idle).body);
  const unread = new EventStream({}, clock, stalled);
  for (let frame = 1; frame <= 20; frame++) unread.sink(0).update(windowOf(frame));
  await clock.advance(6 * HEARTBEAT_MS);
  expect(seen.comments).toEqual(['open', ...Array(6).fill('heartbeat')]);
  expect([idle.signal.aborted, stalled.signal.aborted]).toEqual([false, true]);
  idle.abort();
  expect(clock.pendingTimers).toBe(0);
});

test('an unchanged window sends nothing, and other columns send a new snapshot', async () => {
  const lifetime = new AbortController();
  const stream = new EventStream({}, new ManualClock(), lifetime);
  const seen = collectEvents(stream.body);
  for (const window of [windowOf(1), windowOf(1), windowOf(2), windowOf(2, [{ id: 'new' }])])
    stream.sink(0).update(window);
  stream.sink(0).fail({ code: 'bad-query', message: 'gone' });
  await expect.poll(() => seen.hasEnded).toBe(true);
  expect(seen.events.map(({ event }) => event)).toEqual([
    'snapshot',
    'delta',
    'snapshot',
    'failure',
  ]);
});

test.each([
  [false, ['snapshot', 'snapshot']],
  [true, ['snapshot', 'patch']],
])('with sendsPatches %s, an answer that changes is sent as %j', async (sendsPatches, events) => {
  const lifetime = new AbortController();
  const stream = new EventStream({ sendsPatches }, new ManualClock(), lifetime);
  const seen = collectEvents(stream.body);
  for (const total of [1, 2]) stream.sink(0).update({ total, items: ['a'] });
  lifetime.abort();
  await expect.poll(() => seen.hasEnded).toBe(true);
  expect(seen.events.map(({ event }) => event)).toEqual(events);
});
