import { expect, test } from 'vitest';
import { splitKeys } from './keys';
import { parseQuery } from './query-syntax';

test('a list of keys is split at the commas that no path owns', () => {
  expect(splitKeys(' name, -.a[0,1].b,.c\\,d ,,.e[?(@.f=="x],y")],label:app')).toEqual([
    'name',
    '-.a[0,1].b',
    '.c\\,d',
    '.e[?(@.f=="x],y")]',
    'label:app',
  ]);
});

test.each([
  ['.spec.hostPID:true', { type: 'match', key: '.spec.hostPID', values: [['true']] }],
  ['.a[?(@.b >= 2)].c!=x', { type: 'match', key: '.a[?(@.b >= 2)].c', negated: true }],
  ['.a[1:].b>=2Gi', { type: 'compare', key: '.a[1:].b', operator: '>=', value: '2Gi' }],
  ['-has:.a[*].B', { type: 'has', key: '.a[*].B', negated: true }],
  ['has:label:App', { type: 'has', key: 'label:App' }],
  ['.example.com', { type: 'name', values: [['.example.com']] }],
])('%s is one term', (q, term) => {
  expect(parseQuery(q)).toMatchObject([term]);
});
