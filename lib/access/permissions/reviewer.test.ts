import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { systemClock } from '@/lib/async/clock';
import { DECISION_MS, Reviewer } from './reviewer';

const asker = (key) => ({ key, user: key, groups: [] });
const PODS = { verb: 'list', kind: 'pods' };

beforeEach(() => {
  vi.useFakeTimers();
  return () => vi.useRealTimers();
});

function start(review, perSecond = 10) {
  const lifetime = new AbortController();
  onTestFinished(() => lifetime.abort());
  return new Reviewer({
    review,
    perSecond,
    decisionMs: DECISION_MS,
    clock: systemClock,
    signal: lifetime.signal,
  });
}

test('a decision is gone after 20 s, even while its renewal hangs', async () => {
  const review = vi
    .fn(() => new Promise(() => undefined))
    .mockResolvedValueOnce({ isAllowed: true });
  const reviewer = start(review);
  await reviewer.lookUp(asker('a'), PODS).review;
  await vi.advanceTimersByTimeAsync(19_999);
  expect(reviewer.lookUp(asker('a'), PODS).decision).toEqual({ isAllowed: true });
  await vi.advanceTimersByTimeAsync(1);
  expect([reviewer.lookUp(asker('a'), PODS).decision, review.mock.calls.length]).toEqual([
    undefined,
    2,
  ]);
});

test('reviews keep to the rate, and one user’s many delay nobody else', async () => {
  const asked = [];
  const reviewer = start(async ({ user }) => (asked.push(user), { isAllowed: false }));
  for (let at = 0; at < 100; at++) reviewer.lookUp(asker('many'), { ...PODS, namespace: `n${at}` });
  reviewer.lookUp(asker('one'), PODS);
  await vi.advanceTimersByTimeAsync(2000);
  expect([asked.length, asked.indexOf('one')]).toEqual([30, 11]);
});
