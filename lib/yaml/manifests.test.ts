import { expect, test } from 'vitest';
import { readManifests } from './manifests';

const valuesOf = (text) => readManifests(text).map(({ value }) => value);

const withLines = (text) =>
  readManifests(text).map(({ value, lineOf }) => ({ value, line: lineOf([]) }));

test.each([
  ['2024-05-01T10:00:00Z', '2024-05-01T10:00:00Z'],
  ['2024-05-01', '2024-05-01'],
  ['12:30', '12:30'],
  ['yes', true],
  ['Off', false],
  ['"no"', 'no'],
  ['0644', 420],
  ['089', 89],
  ['-0x1F', -31],
  ['1_000', 1000],
  ['1e3', 1000],
  ['.5', 0.5],
  ['e5', 'e5'],
  ['12e4567', '12e4567'],
  ['.', '.'],
  ['~', null],
  ['!!str 12', '12'],
])('%s is read as kubectl reads it', (text, value) => {
  expect(valuesOf(`key: ${text}`)).toEqual([{ key: value }]);
});

test('a byte order mark, Windows line ends, merges and repeated keys are all read', () => {
  const text = '\ufeffa: 1\r\na: &a {x: 2}\r\nb: {<<: *a}\r\nc: |\r\n  one\r\n  two\r\n';
  expect(valuesOf(text)).toEqual([{ a: { x: 2 }, b: { x: 2 }, c: 'one\ntwo\n' }]);
});

test('a list gives its items, each with its line and its type', () => {
  const text = 'a: 1\n---\napiVersion: v1\nkind: PodList\nitems:\n- b: 1\n- kind: Node\n';
  expect(withLines(text)).toEqual([
    { value: { a: 1 }, line: 1 },
    { value: { apiVersion: 'v1', kind: 'Pod', b: 1 }, line: 6 },
    { value: { apiVersion: 'v1', kind: 'Node' }, line: 7 },
  ]);
});

test('a stream of JSON objects is one document each', () => {
  expect(withLines('{\n\t"a": [{"b": 1}]\n}\n{"c": "\\ud83d\\ude00"}\n')).toEqual([
    { value: { a: [{ b: 1 }] }, line: 1 },
    { value: { c: '😀' }, line: 4 },
  ]);
});

test('the further lines of a quoted string need no indentation', () => {
  const text = `a:\n  - b: 'it''s\n  two\n\nthree'\n    c: "x \\"\n  y" # note\nd: 1`;
  expect(valuesOf(text)).toEqual([{ a: [{ b: "it's two\nthree", c: 'x " y' }], d: 1 }]);
});

test('a forgotten quote is reported on its own line', () => {
  expect(() => readManifests('a:\n  b: "one\n  c: 2\n  d: "three"\n')).toThrow(/^line 2 /);
});
