import { afterEach, expect, test, vi } from 'vitest';
import { collectEvents } from '@/e2e/support/product/events';
import { HEARTBEAT_MS } from '@/lib/api/stream';
import { EventStream } from './event-stream';

afterEach(() => vi.useRealTimers());

function windowOf(frame, columns = []) {
  const rows = [{ name: `${frame}`.padEnd(10_000, '.') }];
  const facets = { cluster: {}, namespace: {}, health: {} };
  return { total: frame, columns, rows, facets, coverage: { complete: true, clusters: [] } };
}

test('a stalled reader is sent few frames, and on waking still reaches the present', async () => {
  const lifetime = new AbortController();
  const stream = new EventStream(false, lifetime);
  for (let frame = 1; frame <= 1000; frame++) stream.update(0, windowOf(frame));
  const seen = collectEvents(stream.body);
  await expect.poll(() => seen.window).toEqual(windowOf(1000));
  expect(seen.events.length).toBeLessThan(10);
  lifetime.abort();
  await expect.poll(() => seen.hasEnded).toBe(true);
});

test('an idle stream sends heartbeats, and one that nobody reads is closed', async () => {
  vi.useFakeTimers();
  const idle = new AbortController();
  const stalled = new AbortController();
  const seen = collectEvents(new EventStream(false, idle).body);
  const unread = new EventStream(false, stalled);
  for (let frame = 1; frame <= 20; frame++) unread.update(0, windowOf(frame));
  await vi.advanceTimersByTimeAsync(6 * HEARTBEAT_MS);
  expect(seen.comments).toEqual(['open', ...Array(6).fill('heartbeat')]);
  expect([idle.signal.aborted, stalled.signal.aborted]).toEqual([false, true]);
  idle.abort();
  expect(vi.getTimerCount()).toBe(0);
});

test('an unchanged window sends nothing, and other columns send a new snapshot', async () => {
  const lifetime = new AbortController();
  const stream = new EventStream(false, lifetime);
  const seen = collectEvents(stream.body);
  for (const window of [windowOf(1), windowOf(1), windowOf(2), windowOf(2, [{ id: 'new' }])])
    stream.update(0, window);
  stream.fail(0, { code: 'bad-query', message: 'gone' });
  await expect.poll(() => seen.hasEnded).toBe(true);
  expect(seen.events.map(({ event }) => event)).toEqual([
    'snapshot',
    'delta',
    'snapshot',
    'failure',
  ]);
});
