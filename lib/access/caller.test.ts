import { expect, test } from 'vitest';
import { testSignal } from '@/e2e/support/local-fleet';
import { Revision } from '@/lib/async/changes';
import { ManualClock } from '@/lib/async/manual-clock';
import { endingAt } from './caller';

function signIn(lifeMs) {
  const clock = new ManualClock(0);
  const state = { isRevoked: false, ends: [] };
  const changes = new Revision();
  const onEnd = endingAt(lifeMs, { changes, isRevoked: () => state.isRevoked }, clock);
  onEnd(() => state.ends.push(clock.now()), testSignal());
  return { clock, state, changes };
}

test('a sign-in ends when it expires', async () => {
  const { clock, state } = signIn(150_000);
  await clock.advance(300_000);
  expect([state.ends, clock.pendingTimers]).toEqual([[150_000], 0]);
});

test('a sign-in ends as soon as it is revoked, and not with that of another', async () => {
  const { clock, state, changes } = signIn(150_000);
  changes.raise();
  await clock.advance(1000);
  state.isRevoked = true;
  changes.raise();
  await clock.advance(300_000);
  expect(state.ends).toEqual([1000]);
});

test('a sign-in that expires while the machine sleeps ends within a minute of its waking', async () => {
  const { clock, state } = signIn(3600_000);
  await clock.advance(0);
  clock.suspend(7200_000);
  await clock.advance(60_000);
  expect(state.ends).toHaveLength(1);
});
