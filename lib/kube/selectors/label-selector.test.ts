import { describe, expect, test } from 'vitest';
import {
  labelKeyProblem,
  labelValueProblem,
  matchesLabels,
  parseLabelSelector,
} from './label-selector';

describe('parsing', () => {
  test.each([
    ['app', 'exists', []],
    ['! app', '!', []],
    ['app=web', 'in', ['web']],
    [' app == web ', 'in', ['web']],
    ['app=', 'in', ['']],
    ['app!=web', 'notin', ['web']],
    ['app in (web, in,web)', 'in', ['web', 'in']],
    ['app in ()', 'in', ['']],
    ['app notin(a,,b)', 'notin', ['a', '', 'b']],
    ['app>5', '>', ['5']],
    ['app<5', '<', ['5']],
  ])('%j is one requirement', (text, operator, values) => {
    expect(parseLabelSelector(text)).toEqual([{ key: 'app', operator, values }]);
  });

  test('a blank selector requires nothing', () => {
    expect(parseLabelSelector(' \t')).toEqual([]);
  });

  test.each([
    ['a,', 2, 'a label key, but the selector ends'],
    ['a b', 2, 'one of ='],
    ['!a=b', 2, '"," or the end'],
    ['a in (b,,)', 9, 'after ",,"'],
    ['a in b', 5, '"("'],
    ['a in (b', 7, '"," or ")"'],
    ['a=b,c=d/e', 6, 'label value "d/e"'],
    ['a=b,-c', 4, 'label key "-c"'],
    ['a>-1', 2, 'unsigned integer'],
    ['a>9223372036854775808', 2, '63 bits'],
  ])('%j is refused at %i with its cause', (text, position, cause) => {
    expect(() => parseLabelSelector(text)).toThrow(
      expect.objectContaining({ position, message: expect.stringContaining(cause) }),
    );
  });
});

describe('matching', () => {
  const matches = (text, labels) => matchesLabels(parseLabelSelector(text), labels);

  test('every requirement must hold', () => {
    expect(matches('a=1,b', { a: '1', b: '' })).toBe(true);
    expect(matches('a=1,b', { a: '1' })).toBe(false);
  });

  test('only the negative forms match an absent label', () => {
    const forms = ['a', '!a', 'a=', 'a!=x', 'a in ()', 'a notin (x)', 'a<1'];
    expect(forms.filter((form) => matches(form, {}))).toEqual(['!a', 'a!=x', 'a notin (x)']);
  });

  test('bounds compare all 64 bits and pass over other values', () => {
    expect(matches('a>9007199254740992', { a: '9007199254740993' })).toBe(true);
    expect(matches('a>1', { a: '2.0' })).toBe(false);
    expect(matches('a>1', { a: '9223372036854775808' })).toBe(false);
  });

  test('an inherited property is not a label', () => {
    expect(matches('constructor', {})).toBe(false);
    expect(matches('constructor', { constructor: 'x' })).toBe(true);
  });
});

describe('validation', () => {
  test.each(['a', 'A_b.c-9', 'example.com/Name', 'x'.repeat(63)])('%j is a key', (key) => {
    expect(labelKeyProblem(key)).toBeNull();
  });

  test.each([
    ['', 'no name'],
    ['a/', 'no name'],
    ['/a', 'DNS name'],
    ['Example.com/a', 'DNS name'],
    ['a/b/c', 'more than one'],
    ['x'.repeat(64), '63'],
    [`${'x'.repeat(254)}/a`, '253'],
    ['a_', 'each end'],
  ])('%j is not a key', (key, cause) => {
    expect(labelKeyProblem(key)).toContain(cause);
  });

  test('a value may be empty but has no prefix', () => {
    expect(labelValueProblem('')).toBeNull();
    expect(labelValueProblem('a/b')).toContain('"a/b"');
  });
});
