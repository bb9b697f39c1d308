import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readYaml } from './reader';

const valuesOf = (text, options?) => readYaml(text, options).map(({ value }) => value);
const repeated = (count, item) => `[${Array(count).fill(item)}]`;

test('scalars are read as Kubernetes reads them, or else as they are written', () => {
  const text = 'mode: 0644\nflag: no\nnothing: ~';
  expect(valuesOf(text)).toEqual([{ mode: 420, flag: false, nothing: null }]);
  expect(valuesOf(text, { scalarsAsText: true })).toEqual([
    { mode: '0644', flag: 'no', nothing: null },
  ]);
});

test('empty documents are left out, and anchors and merges are expanded', () => {
  const text = '---\n# nothing\n---\na: &a {x: one}\nb: {<<: *a, z: two}\n---\n';
  expect(valuesOf(text, { scalarsAsText: true })).toEqual([
    { a: { x: 'one' }, b: { x: 'one', z: 'two' } },
  ]);
});

test('an entry is found at the line of its key, and a missing one at its parent', () => {
  const [{ lineOf }] = readYaml('# note\na:\n  b:\n    - one\n    - two\n');
  const paths = [[], ['a'], ['a', 'b'], ['a', 'b', 1], ['a', 'missing']];
  expect(paths.map(lineOf)).toEqual([2, 2, 3, 5, 2]);
});

test('equal keys are a mistake unless they are allowed, and then the last wins', () => {
  expect(() => readYaml('a: 1\nb: 2\na: 3')).toThrow('line 3 is not valid YAML (duplicate key)');
  expect(valuesOf('a: 1\na: 3', { allowDuplicateKeys: true })).toEqual([{ a: 3 }]);
});

test.each(['token: "hunter2', 'token: hunter2: x', 'token: *hunter2', '\ttoken: [hunter2'])(
  'the error for %j names the line and does not quote it',
  (line) => {
    expect(() => readYaml(`a: 1\n${line}`)).toThrow(/^(?!.*hunter2)line 2 is not valid YAML/);
  },
);

test.each([
  ['brackets', (levels) => `${'['.repeat(levels)}x${']'.repeat(levels)}`],
  ['dashes', (levels) => `${'- '.repeat(levels)}x\n- y`],
])('%s nest to 200 levels and no further', (_, nested) => {
  expect(readYaml(nested(200))).toHaveLength(1);
  for (const levels of [201, 1_000_000]) {
    expect(() => readYaml(nested(levels))).toThrow('limit of 200 levels');
  }
});

test('any kind of line break is read, and what pasting leaves behind is named', () => {
  expect(valuesOf('a: 1\rb: 2\r\nc: 3')).toEqual([{ a: 1, b: 2, c: 3 }]);
  expect(() => readYaml('```yaml\na: 1\n```')).toThrow('Markdown fence');
  expect(() => readYaml('a:\u00a01\nb: 2')).toThrow('no-break space');
});

test('an alias cannot add levels past the limit', () => {
  const nested = (inner) => `${'['.repeat(150)}${inner}${']'.repeat(150)}`;
  expect(() => readYaml(`a: &a ${nested('x')}\nb: ${nested('*a')}`)).toThrow('200 levels');
});

test('aliases may add 10,000 nodes', () => {
  const [{ b }] = valuesOf(`a: &a ${repeated(99, 'x')}\nb: ${repeated(100, '*a')}`);
  expect(b.flat()).toHaveLength(9900);
});

const keys = Array.from({ length: 200 }, (_, index) => `k${index}: x`);
const tower = [1, 2, 3, 4, 5, 6, 7, 8].map((at) => `- &a${at} ${repeated(9, `*a${at - 1}`)}`);

test.each([
  ['repetition', `a: &a ${repeated(99, 'x')}\nb: ${repeated(101, '*a')}`],
  ['aliases of aliases', ['- &a0 x', ...tower].join('\n')],
  ['merges', `a: &a {${keys}}\nb: ${repeated(200, '{<<: *a}')}`],
  ['many documents', `---\na: &a ${repeated(99, 'x')}\nb: ${repeated(60, '*a')}\n`.repeat(2)],
  ['a cycle', 'a: &a [*a]'],
])('expansion by %s stops at the limit', (_, text) => {
  expect(() => readYaml(text)).toThrow('limit of 10,000 nodes');
});

test('any JSON is read as JSON.parse reads it', () => {
  fc.assert(
    fc.property(fc.array(fc.jsonValue({ stringUnit: 'binary' })), fc.nat(2), (value, indent) => {
      const text = JSON.stringify(value, null, indent);
      expect(valuesOf(text, { scalarsAsKubectl: true })).toEqual([JSON.parse(text)]);
    }),
  );
});

test.each([
  ['a: "x\\ty"\n"b c": \'  \'\n', { a: 'x\ty', 'b c': '  ' }],
  ['a: "x\\x41\n  y"', { a: 'xA y' }],
  ['a: |-\n  "x"', { a: '"x"' }],
  ['--- |-\n"x"', '"x"'],
  ['a: !!int "12"\nb: "c"', { a: 12, b: 'c' }],
  ['a: &x "y"\nb: *x', { a: 'y', b: 'y' }],
])('the quoted text of %j keeps its value', (text, value) => {
  expect(valuesOf(text)).toEqual([value]);
});

test('quoted keys of one length are duplicates only if they are equal', () => {
  expect(valuesOf('{"a": 1, "b": 2}')).toEqual([{ a: 1, b: 2 }]);
  expect(() => valuesOf('{"a": 1,\n"\\u0061": 2}')).toThrow(
    'line 2 is not valid YAML (duplicate key)',
  );
});
