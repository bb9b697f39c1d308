import { expect, test } from 'vitest';
import { parseFilter } from './line-filter';

const origin = { cluster: 'east', pod: 'cart-1', uid: '1', container: 'app' };
const line = { id: 0, time: '', origin, text: 'GET /items (slow) took=3s' };

test.each([
  ['get east', true],
  ['"items (slow)"', true],
  ['"slow items"', false],
  ['get -slow', false],
  ['.*', false],
  ['"', true],
])('the filter %s gives %s', (text, expected) => {
  expect(parseFilter(text).matches(line)).toBe(expected);
});

test('search terms are highlighted as text, not as a pattern', () => {
  expect(line.text.split(parseFilter('(SLOW').highlight!)[1]).toBe('(slow');
});
