import fc from 'fast-check';
import { expect, test } from 'vitest';
import { escapeFieldValue, parseFieldSelector } from './field-selector';

test('each term keeps its field, value, sense and position', () => {
  expect(parseFieldSelector('a=1,b==,,c!= x')).toEqual([
    { field: 'a', value: '1', negated: false, position: 0 },
    { field: 'b', value: '', negated: false, position: 4 },
    { field: 'c', value: ' x', negated: true, position: 9 },
  ]);
});

test('empty terms and lone operators require nothing', () => {
  expect(parseFieldSelector(',=,!=,')).toEqual([]);
});

test.each([
  ['a=1,b', 4, 'needs one of'],
  ['a=b=c', 3, 'must be written'],
  ['a=b\\n', 3, 'backslash'],
  ['a=b\\', 3, 'backslash'],
])('%j is refused at %i with its cause', (text, position, cause) => {
  expect(() => parseFieldSelector(text)).toThrow(
    expect.objectContaining({ position, message: expect.stringContaining(cause) }),
  );
});

test('any escaped value is read back unchanged', () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...'\\,=! a\né') }), (value) => {
      const parsed = parseFieldSelector(`f=${escapeFieldValue(value)},g=1`);
      expect(parsed.map((term) => term.value)).toEqual([value, '1']);
    }),
  );
});
