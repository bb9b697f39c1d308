import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import type { LogChunk } from '@/lib/api/features/logs';
import { Outbox } from './outbox';

const time = '2026-01-01T00:00:00.000000000Z';
const chunkOf = (count: number): LogChunk => ({
  origin: { cluster: 'east', pod: 'cart', uid: '1', container: 'app' },
  lines: Array.from({ length: count }, () => ({ time, text: '' })),
  cursor: { run: 0, time, lines: count },
});

test('a flood, even of empty lines, waits for the reader and loses nothing', async () => {
  const lifetime = new AbortController();
  const outbox = new Outbox(lifetime.signal);
  let put = 0;
  const flood = (async () => {
    for (; put < 100; put++) await outbox.put(chunkOf(1000));
  })();
  await setImmediate();
  expect(put).toBeLessThan(10);

  let taken = 0;
  while (taken < 100) {
    taken += outbox.drain().length;
    await setImmediate();
  }
  await flood;
  expect([put, taken]).toEqual([100, 100]);
});

test('a sender that waits is let go when the reader leaves', async () => {
  const lifetime = new AbortController();
  const waiting = new Outbox(lifetime.signal).put(chunkOf(10_000));
  lifetime.abort();
  await expect(waiting).resolves.toBeUndefined();
});
