import { getEventListeners } from 'node:events';
import { expect, test } from 'vitest';
import { ManualClock } from './manual-clock';
import { Timer } from './timer';

function start() {
  const clock = new ManualClock();
  const lifetime = new AbortController();
  const calls = [];
  const timer = new Timer(clock, lifetime.signal, () => calls.push(clock.elapsed()));
  return { clock, lifetime, calls, timer };
}

test('set replaces the pending call, and setWithin only brings it forward', async () => {
  const { clock, calls, timer } = start();
  timer.set(10);
  timer.set(50);
  timer.setWithin(70);
  await clock.advance(100);
  timer.set(50);
  timer.setWithin(20);
  await clock.advance(100);
  expect(calls).toEqual([50, 120]);
});

test('a call is brought forward even if the machine has slept past its time', async () => {
  const { clock, calls, timer } = start();
  timer.set(600_000);
  clock.suspend(3600_000);
  timer.setWithin(500);
  await clock.advance(500);
  expect(calls).toEqual([500]);
});

test('clearing it or aborting its signal leaves no call, timer or listener', async () => {
  const { clock, lifetime, calls, timer } = start();
  timer.set(10);
  timer.clear();
  expect(getEventListeners(lifetime.signal, 'abort')).toEqual([]);
  timer.set(10);
  lifetime.abort();
  timer.set(10);
  expect(clock.pendingTimers).toBe(0);
  await clock.advance(100);
  expect(calls).toEqual([]);
});
