import { expect, test } from 'vitest';
import { LINGER_MS } from '@/lib/async/holders';
import { ManualClock } from '@/lib/async/manual-clock';
import { SubscriptionBudget } from './subscription-budget';

test('a user is refused past half of what others have left, and equal subscriptions count once', async () => {
  const clock = new ManualClock();
  const { signal } = new AbortController();
  const budget = new SubscriptionBudget(clock, signal, 4800);
  const first = new AbortController();
  const open = (user, offset, until = signal) =>
    budget.reserve(user, 'rows', { offset, limit: 1000 }, until);
  await open('ann', 0, first.signal);
  for (let tab = 0; tab < 10; tab++) await open('ann', 1000);
  await expect(open('ann', 2000)).rejects.toThrow(/limit of 2,400 rows/);
  first.abort();
  await Promise.all([open('ann', 2000), clock.advance(LINGER_MS)]);
  await open('bob', 0);
  await expect(open('bob', 1000)).rejects.toThrow(/limit of 1,200 rows/);
});

test('a subscription that arrives while the server shuts down does not hold it up', async () => {
  const ended = AbortSignal.abort();
  const budget = new SubscriptionBudget(new ManualClock(), ended, 4800);
  await expect(budget.reserve('ann', 'rows', { limit: 10 }, ended)).resolves.toBeUndefined();
});
