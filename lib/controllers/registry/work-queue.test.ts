import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { systemClock } from '@/lib/async/clock';
import { PermanentError } from '@/lib/controllers/definition';
import { WorkQueue } from './work-queue';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function queueOf(work, workers = 2) {
  const lifetime = new AbortController();
  const backoff = { firstMs: 100, longestMs: 1e6, forgetAfterMs: 1e9 };
  const options = {
    idOf: String,
    onDone() {},
    work,
    workers,
    backoff,
    clock: systemClock,
    signal: lifetime.signal,
  };
  return { queue: new WorkQueue(options), lifetime };
}

test('no key runs twice at once, workers are bounded, and no add is lost', async () => {
  const adds = fc.array(fc.tuple(fc.nat(5), fc.nat(12)), { maxLength: 40 });
  await fc.assert(
    fc.asyncProperty(adds, async (steps) => {
      const running = [];
      const owed = new Set();
      const peaks = [0];
      let overlaps = 0;
      const { queue } = queueOf(async (key) => {
        overlaps += running.includes(key);
        owed.delete(key);
        peaks.push(running.push(key));
        await new Promise((resolve) => setTimeout(resolve, 10));
        running.splice(running.indexOf(key), 1);
      });
      for (const [key, pause] of steps) {
        owed.add(key);
        queue.add(key);
        await vi.advanceTimersByTimeAsync(pause);
      }
      await vi.runAllTimersAsync();
      expect([overlaps, owed.size, queue.depth, Math.max(...peaks) <= 2]).toEqual([0, 0, 0, true]);
    }),
    { numRuns: 40 },
  );
});

test('a key that is added twice is processed once', async () => {
  const seen = [];
  const { queue } = queueOf(async (key) => void seen.push(key), 1);
  for (const key of 'abbbaaab') queue.add(key);
  expect(queue.depth).toBe(2);
  await vi.runAllTimersAsync();
  expect(seen).toEqual(['a', 'b', 'a']);
});

test('an error backs off for its key alone, and a permanent one is not retried', async () => {
  const times = { flaky: [], hopeless: [], sound: [] };
  const { queue, lifetime } = queueOf(async (key) => {
    times[key].push(Date.now());
    if (key !== 'sound') throw key === 'flaky' ? new Error() : new PermanentError();
  });
  for (const key of ['flaky', 'hopeless']) queue.add(key);
  await vi.advanceTimersByTimeAsync(10_000);
  queue.add('sound');
  await vi.advanceTimersByTimeAsync(0);
  expect([times.hopeless.length, times.sound.length, queue.failingKeys]).toEqual([1, 1, 2]);
  // The sixth pause is at least half of 100 ms doubled five times.
  expect(times.flaky[6] - times.flaky[5]).toBeGreaterThanOrEqual(1599);
  lifetime.abort();
  expect(vi.getTimerCount()).toBe(0);
});
