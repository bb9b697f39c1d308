import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ParseError } from '@/lib/kube/parse-error';
import { parseQuery, quoteValue } from './query-syntax';

test.each([
  ['"system:node"', { type: 'name', values: [['system:node']] }],
  ['-NS:shop,pay', { type: 'match', key: 'ns', negated: true, values: [['shop'], ['pay']] }],
  ['image:*nginx:1.2*', { key: 'image', values: [['', 'nginx:1.2', '']] }],
  ['message:"*no, \\*"', { values: [['', 'no, *']] }],
  ['status!=Running', { type: 'match', negated: true }],
  ['port(s):80/TCP', { key: 'port(s)' }],
  ['restarts>=5', { type: 'compare', operator: '>=', value: '5' }],
  ['label:env in (a, b)', { requirements: [{ key: 'env', operator: 'in', values: ['a', 'b'] }] }],
  ['label:"env notin (a)"', { requirements: [{ operator: 'notin' }] }],
])('%s is one term', (text, term) => {
  expect(parseQuery(` ${text}  `)).toMatchObject([{ ...term, start: 1, end: text.length + 1 }]);
});

test('a word that merely begins with "in" does not join the label before it', () => {
  expect(parseQuery('label:app indexer').map(({ type }) => type)).toEqual(['labels', 'name']);
});

test('any value survives quoting', () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...'a ",*\\:=-\n😀') }), (value) => {
      expect(parseQuery(`cluster:${quoteValue(value)}`)).toMatchObject([{ values: [[value]] }]);
    }),
  );
});

test('any text gives terms or an error inside the text', () => {
  const soup = fc.string({ unit: fc.constantFrom(...'a ",*\\:=-<!()', 'label:', ' in ') });
  fc.assert(
    fc.property(soup, (text) => {
      try {
        return parseQuery(text).every(({ start, end }) => start < end && end <= text.length);
      } catch (error) {
        return error instanceof ParseError && error.position <= text.length;
      }
    }),
    { numRuns: 2000 },
  );
});
