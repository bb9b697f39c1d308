import { expect, test } from 'vitest';
import { readItems } from './manifest';

const CLEAN =
  'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n  k: |\n    one\n    two\n';
const OBJECT = {
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name: 'a' },
  data: { k: 'one\ntwo\n' },
};
const SECRET = 'apiVersion: v1\nkind: Secret\nmetadata:\n  name: a\n';

const exported = {
  ...OBJECT,
  metadata: {
    name: 'a',
    uid: '1',
    resourceVersion: '2',
    creationTimestamp: null,
    managedFields: [{}],
    annotations: { 'kubectl.kubernetes.io/last-applied-configuration': '{}' },
  },
  status: {},
};

test.each([
  ['a BOM and CRLF', `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`],
  ['empty documents', `---\n# Source: none\n---\n${CLEAN}---\n`],
  ['JSON', JSON.stringify(OBJECT, null, '\t')],
  [
    'a List from kubectl get',
    JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [exported] }),
  ],
])('a manifest with %s reads as a clean one', (_, text) => {
  expect(readItems(text).map(({ object }) => object)).toEqual([OBJECT]);
});

test.each([
  ['# nothing', 'holds no object'],
  [`${CLEAN}---\njust words`, 'line 10: this is not a Kubernetes object'],
  [CLEAN.replace('v1', 'v1/../x'), 'line 1: apiVersion must be given'],
  [
    CLEAN.replace('name: a', 'generateName: a'),
    'line 3: metadata.name must be given as text, since',
  ],
  [CLEAN.replace('name: a', 'name: a/b'), 'line 4: metadata.name cannot be'],
  [CLEAN.replace('name: a', 'name: a\n  namespace: 7'), 'line 5: metadata.namespace must be text'],
  [`${CLEAN}data: {}`, 'line 9 is not valid YAML (duplicate key)'],
  [`${SECRET}data:\n  word: ""`, 'line 6: data.word has no value'],
  [`${SECRET}stringData:\n  word:`, 'line 6: stringData.word has no value'],
  [`${SECRET}stringData:\n  word: (hidden)`, 'line 6: stringData.word has no value'],
  [`${SECRET}stringData:\n  word: (hidden, new)`, 'line 6: stringData.word has no value'],
  [`${SECRET}data:\n  word: hunter2!`, 'line 6: data.word is not base64'],
  [
    'apiVersion: example.com/v1\nkind: Work\nmetadata:\n  name: a\nspec:\n  text: "(hidden: it holds a Secret)"',
    'line 6: spec.text has no value',
  ],
])('the mistake in %j is named', (text, message) => {
  expect(() => readItems(text)).toThrow(message);
});

test("a Secret's value is empty only where that is spelt out", () => {
  expect(readItems(`${SECRET}data:\n  word: (empty)`)[0]!.object.data).toEqual({ word: '' });
});

test("a Secret's stringData is encoded into its data, and wins over it", () => {
  const text = `${SECRET}data:\n  a: YQ==\n  b: YQ==\n  c: YQ==\nstringData:\n  b: ü\n  c: (empty)`;
  const { object } = readItems(text)[0]!;
  expect(object.data).toEqual({ a: 'YQ==', b: 'w7w=', c: '' });
  expect(object).not.toHaveProperty('stringData');
});
