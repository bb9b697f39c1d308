import fc from 'fast-check';
import { expect, test } from 'vitest';
import { humanDuration, parseDuration } from './duration';

test.each([
  ['119s999ms', '119s'],
  ['120s', '2m'],
  ['9m59s', '9m59s'],
  ['10m59s', '10m'],
  ['2h59m', '179m'],
  ['7h59m', '7h59m'],
  ['8h59m', '8h'],
  ['47h', '47h'],
  ['49h', '2d1h'],
  ['8d5h', '8d'],
  ['729d', '729d'],
  ['731d', '2y1d'],
  ['8y100d', '8y'],
])('an age of %s prints as %s', (age, printed) => {
  expect(humanDuration(parseDuration(age))).toBe(printed);
});

test('a time slightly ahead is now, and one further ahead is invalid', () => {
  expect([-1999, -2000, NaN].map(humanDuration)).toEqual(['0s', '<invalid>', '<invalid>']);
});

test.each([
  ['250ms', 250],
  ['1.5h', 5_400_000],
  ['2d3h', 183_600_000],
  ['1w', 604_800_000],
])('%s is %i milliseconds', (text, milliseconds) => {
  expect(parseDuration(text)).toBe(milliseconds);
});

test.each(['', '5', 'h', '1h30', '-1h', '1 h', '1x'])('%j is not a duration', (text) => {
  expect(parseDuration(text)).toBeUndefined();
});

test('a printed age reads back as a duration that prints the same', () => {
  fc.assert(
    fc.property(fc.double({ min: 0, max: 12, noNaN: true }), (exponent) => {
      const printed = humanDuration(10 ** exponent);
      expect(humanDuration(parseDuration(printed))).toBe(printed);
    }),
  );
});
