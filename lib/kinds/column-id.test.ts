import { expect, test } from 'vitest';
import { freeColumnId } from './column-id';

test('an id is the heading in lower case, with hyphens for spaces', () => {
  expect(freeColumnId('Nominated Node', () => false)).toBe('nominated-node');
});

test('a clash gets the first free suffix', () => {
  expect(freeColumnId('Ready', (id) => ['ready', 'ready-2'].includes(id))).toBe('ready-3');
});

test.each(['Cluster', 'Namespace', 'Name', 'Health'])(
  '%s never hides a field of the row',
  (title) => {
    expect(freeColumnId(title, () => false)).toBe(`${title.toLowerCase()}-2`);
  },
);
