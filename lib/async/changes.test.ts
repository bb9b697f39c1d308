import { expect, test, vi } from 'vitest';
import { anyChange, onChange, Revision, waitUntil } from './changes';
import { ManualClock } from './manual-clock';

function setUp() {
  return { clock: new ManualClock(), changes: new Revision(), lifetime: new AbortController() };
}

test('raises in one task call a listener once, and none after its abort', async () => {
  const { clock, changes, lifetime } = setUp();
  const listener = vi.fn();
  anyChange(new Revision(), changes).subscribe(listener, lifetime.signal);
  changes.raise();
  changes.raise();
  await clock.advance(0);
  lifetime.abort();
  changes.raise();
  await clock.advance(0);
  expect(listener).toHaveBeenCalledTimes(1);
  expect(changes.value).toBe(3);
});

test('a wait ends with the change that meets its condition, and leaves no timer', async () => {
  const { clock, changes } = setUp();
  const waiting = waitUntil(() => changes.value === 2, { changes, clock, timeoutMs: 1000 });
  changes.raise();
  await clock.advance(0);
  expect(clock.pendingTimers).toBe(1);
  changes.raise();
  expect(await waiting).toBe(true);
  expect(clock.pendingTimers).toBe(0);
});

test('a wait gives up at its timeout or its abort, and fails with its condition', async () => {
  const { clock, changes, lifetime } = setUp();
  const options = { changes, clock, timeoutMs: 1000 };
  const timed = waitUntil(() => false, options);
  const aborted = waitUntil(() => false, { ...options, signal: lifetime.signal });
  const failing = waitUntil(() => changes.value > 0 && JSON.parse('{'), options);
  lifetime.abort();
  expect(await aborted).toBe(false);
  changes.raise();
  await expect(failing).rejects.toThrow(SyntaxError);
  await clock.advance(1000);
  expect(await timed).toBe(false);
});

test('work follows a change at once, then once for each gap, and not at all when idle', async () => {
  const { clock, changes, lifetime } = setUp();
  const start = clock.now();
  const runs = [];
  onChange(changes, { gapMs: 100, clock, signal: lifetime.signal }, () =>
    runs.push(clock.now() - start),
  );
  for (let step = 0; step < 5; step++) {
    changes.raise();
    await clock.advance(30);
  }
  await clock.advance(60_000);
  expect(runs).toEqual([0, 100, 200]);
  expect(clock.pendingTimers).toBe(0);
});
