import { expect, test, vi } from 'vitest';
import { nextTurn, waitingTurns } from './event-loop';

test('each task has a turn of the event loop to itself, and owners are served in rotation', async () => {
  const order = [];
  const tasks = ['ann', 'ann', 'ann', 'bob'].map(async (owner) => {
    await nextTurn(owner);
    order.push(owner);
    setImmediate(() => order.push('|'));
  });
  expect(waitingTurns('ann')).toBe(3);
  await Promise.all(tasks);
  expect(order.filter((one) => one !== '|')).toEqual(['ann', 'bob', 'ann', 'ann']);
  expect(order.slice(0, 4)).toEqual(['ann', 'bob', '|', 'ann']);
});

test('while others wait, long work gets a fifth of the time', async () => {
  let now = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => now);
  const used = { long: 0, ann: 0 };
  async function work(name, owner) {
    while (now < 1000) {
      await nextTurn(owner);
      now += 10;
      used[name] += 10;
    }
  }
  await Promise.all([work('long', Symbol()), work('ann', 'ann')]);
  clock.mockRestore();
  expect(used.long / now).toBeCloseTo(0.2, 1);
});
