import { expect, test } from 'vitest';
import { OPERATOR } from '@/lib/access/caller';
import { ManualClock } from '@/lib/async/manual-clock';
import { SharedAnswers } from './shared-answers';

function start() {
  const clock = new ManualClock();
  const answers = new SharedAnswers(clock);
  let reads = 0;
  /** A request arrives, and is served when the returned function is called. */
  const arrive = (more = {}) => {
    const request = { operation: 'rows', input: {}, caller: OPERATOR, arrivedAt: clock.elapsed() };
    return () => answers.json({ ...request, ...more }, async () => ++reads);
  };
  return { clock, arrive };
}

test('requests that wait together share an answer, and a later one gets its own', async () => {
  const { clock, arrive } = start();
  const first = arrive();
  const second = arrive();
  await clock.advance(5);
  expect(await first()).toBe('1');
  const later = arrive();
  await clock.advance(5);
  expect([await second(), await later()]).toEqual(['1', '2']);
});

test('an answer is never given to another user, for other permissions or for another request', async () => {
  const { clock, arrive } = start();
  const waiting = [
    {},
    { caller: { ...OPERATOR, id: 'other' } },
    { caller: { ...OPERATOR, permissions: { key: 'fewer' } } },
    { input: { q: 'web' } },
    { operation: 'search' },
  ].map(arrive);
  await clock.advance(5);
  expect(await Promise.all(waiting.map((serve) => serve()))).toEqual(['1', '2', '3', '4', '5']);
});
