import { expect, test } from 'vitest';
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
