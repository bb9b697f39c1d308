import { expect, test } from 'vitest';
import { free } from './garbage';

test('freeing a buffer empties every view of it', () => {
  const buffer = Buffer.alloc(100_000);
  const view = buffer.subarray(10, 20);
  free(view);
  expect([buffer.length, view.length]).toEqual([0, 0]);
});

test('a buffer from the pool that others share is left alone', () => {
  const neighbour = Buffer.from('neighbour');
  free(Buffer.from('small'));
  expect(neighbour.toString()).toBe('neighbour');
});
