import { expect, test } from 'vitest';
import { argoKeyOf, ruleOf } from '@/lib/api/features/rule';
import { toYaml } from '@/lib/yaml/writer';
import { readImport } from './read';

const read = (files) => readImport(Object.entries(files).map(([path, text]) => ({ path, text })));
const configMap = (data) => ({ 'cm.yaml': toYaml({ kind: 'ConfigMap', data }) });
const named = (name) => ({ kind: 'ResourceInterpreterCustomization', metadata: { name } });

function scriptsOf(files) {
  return read(files).map(({ object }) => {
    const { target, scripts, openLibs = false } = ruleOf(object);
    return [argoKeyOf(target), scripts.ArgoHealth, openLibs];
  });
}

test('documents and lists give their customizations, and the cause for anything else', () => {
  const documents = [named('a'), { kind: 'List', items: [named('b')] }, { kind: 'Pod' }, named()];
  expect(
    read({ 'all.yaml': documents.map((one) => JSON.stringify(one)).join('\n---\n') }),
  ).toMatchObject([
    { from: 'all.yaml:1', object: named('a') },
    { from: 'all.yaml:3', object: named('b') },
    { from: 'all.yaml:5', name: '', reason: expect.stringContaining('its kind is Pod') },
    { from: 'all.yaml:7', name: '', reason: expect.stringContaining('metadata.name') },
  ]);
});

test("every form of argocd-cm's keys is read, and a key of its own beats the shared map", () => {
  const files = configMap({
    'resource.customizations': toYaml({
      '*.a.io/*': { 'health.lua': 'wild', 'health.lua.useOpenLibs': true },
      'a.io/Oven': { 'health.lua': 'beaten', 'health.lua.useOpenLibs': true },
      'a.io/Tray': { actions: 'none' },
    }),
    'resource.customizations.health.a.io_Oven': 'oven',
    'resource.customizations.useOpenLibs.Pod': 'True',
    'resource.customizations.health.Pod': 'pod',
    'resource.customizations.health.all': 'rest',
    'resource.customizations.ignoreDifferences.all': 'jsonPointers: []',
    url: 'https://argo.example',
  });
  expect(scriptsOf(files)).toEqual([
    ['*.a.io/*', 'wild', true],
    ['a.io/Oven', 'oven', true],
    ['Pod', 'pod', true],
    ['*/*', 'rest', false],
  ]);
});

test('a folder gives bundled scripts, and its tests and actions are passed over', () => {
  const files = {
    'x/_.a.io/_/health.lua': '\ufeffone\r\n',
    'resource_customizations/Pod/health.lua': 'two',
    'x/a.io/Oven/health_test.yaml': 'tests: []',
    'x/a.io/Oven/testdata/hot.yaml': 'kind: Oven',
    'x/a.io/Oven/actions/discovery.lua': 'return {}',
  };
  expect(scriptsOf(files)).toEqual([
    ['*.a.io/*', 'one\n', true],
    ['Pod', 'two', true],
  ]);
  expect(read(files).map(({ object }) => ruleOf(object).bundled)).toEqual([true, true]);
});

test('names are valid and distinct, and stay the same from release to release', () => {
  const keys = [
    'a.io/Oven',
    'a.io/OVEN',
    'a-io/Oven',
    'a.io/*',
    'a.io/Any',
    `${'a'.repeat(300)}/B`,
  ];
  const map = Object.fromEntries(keys.map((key) => [key, { 'health.lua': 'x' }]));
  const files = {
    ...configMap({ 'resource.customizations': toYaml(map) }),
    'a.io/Oven/health.lua': 'x',
  };
  const names = read(files).map(({ object }) => object.metadata.name);
  expect(new Set(names).size).toBe(keys.length + 1);
  for (const name of names) expect(name).toMatch(/^argocd-[a-z0-9-]{1,245}[a-z0-9]$/);
  expect(names[0]).toBe('argocd-oven-a-io-c90e28');
});

test.each([
  [{ 'a.yaml': 'a: [' }, 'line 1 is not valid YAML'],
  [{ 'a.yaml': '# nothing' }, 'no objects'],
  [{ 'Oven/health.lua': 'x' }, 'GROUP/Kind/health.lua'],
  [{ 'a.io/Oven/health.lua': ' ' }, 'empty'],
  [{ 'a/README.md': 'x' }, 'Only health.lua'],
  [configMap({ url: 'x' }), 'no Argo CD health scripts'],
  [configMap({ 'resource.customizations': { a: 1 } }), 'must be text'],
  [configMap({ 'resource.customizations': 'a: [' }), 'In its value, line 1'],
  [configMap({ 'resource.customizations': 'a.io/{B,C}: {health.lua: x}' }), 'Only * is read'],
  [configMap({ 'resource.customizations.helth.Pod': 'x' }), 'Did you mean "health"?'],
  [configMap({ 'resource.customizations.health.a_b_C': 'x' }), 'group_Kind'],
  [configMap({ 'resource.customizations.useOpenLibs.Pod': 'true' }), 'No health script'],
  [
    configMap({
      'resource.customizations.health.Pod': 'x',
      'resource.customizations.useOpenLibs.Pod': 'sure',
    }),
    'true or false',
  ],
])('%j is refused with its cause', (files, cause) => {
  expect(read(files)).toMatchObject([{ reason: expect.stringContaining(cause) }]);
});

test('a misspelt kind field names its line', () => {
  expect(
    readImport([{ path: 'rule.yaml', text: 'apiVersion: v1\nknid: ConfigMap' }]),
  ).toMatchObject([{ reason: 'At line 2, there is no field "knid". Did you mean "kind"?' }]);
});
