import fc from 'fast-check';
import { expect, test } from 'vitest';
import { writePath } from '@/lib/formats/keys';
import { everyValueAt } from '@/lib/kube/selectors/jsonpath';
import { parseSteps } from '@/lib/kube/selectors/jsonpath-syntax';
import { splitValues } from '@/lib/kube/values/value-list';
import { BlockWriter, bodiesOf } from '@/lib/storage/bodies/block';
import { unpack } from '@/lib/storage/columns/packed';
import { extract } from './extract';

/** For each key, its values in the JSON. */
function valuesIn(json, keys, kind = 'pods') {
  const writer = new BlockWriter();
  writer.add(Buffer.from(json));
  const types = [{ apiVersion: 'v1', kind: 'Pod' }];
  return extract({ kind, keys, types, mostBytes: Infinity, bodies: bodiesOf(writer.finish()) }).map(
    (packed) => splitValues(unpack(packed, 0)),
  );
}

const name = fc.constantFrom('a', 'items', 'spec', 'a.b/c', 'q"', 'q"a', 'x\\', '<é>', '__proto__');
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom(null, true, 0, -1.5, '', '],"a', '}', '\\', '"items":[', '{"spec":1}'),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.array(fc.tuple(name, tie('value')), { maxLength: 5 }).map(Object.fromEntries),
  ),
}));
const object = fc
  .array(fc.tuple(name, value), { minLength: 3, maxLength: 8 })
  .map(Object.fromEntries);
const step = fc.oneof(
  { weight: 3, arbitrary: name.map((one) => writePath([one])) },
  fc.constantFrom('[*]', '[0]', '[-1]', '[1:]', '.*', '[?(@.a)]', '..a', '..items'),
);
const path = fc
  .tuple(name, fc.array(step, { maxLength: 3 }))
  .map(([first, rest]) => writePath([first]) + rest.join(''));

test('reading only the wanted bytes gives what parsing the whole object does', () => {
  const paths = fc.uniqueArray(path, { minLength: 1, maxLength: 3 });
  const property = fc.property(object, paths, fc.constantFrom(0, 2), (given, keys, indent) => {
    // Go escapes these characters, even in keys.
    const json = JSON.stringify(given, null, indent).replaceAll('<', '\\u003c');
    const expected = keys.map((key) =>
      everyValueAt(parseSteps(key), JSON.parse(json))
        .flat()
        .filter((one) => one !== null)
        .map((one) => (typeof one === 'object' ? JSON.stringify(one) : `${one}`)),
    );
    // A search at any depth gives its values in the order of the text.
    const ordered = (all) =>
      all.map((values, at) => (keys[at].includes('..') ? values.toSorted() : values));
    expect(ordered(valuesIn(json, keys))).toEqual(ordered(expected));
  });
  fc.assert(property, { numRuns: 3000 });
});

test.each([
  ['.spec.groups[*].rules[*].alert', ['Down']],
  ['.spec.groups[*].rules[1].record', ['rate']],
  ['.spec.groups[?(@.name=="b")].rules[0].alert', ['Down']],
  ['..alert', ['Down']],
  ['.spec.big', ['9007199254740993']],
  ['.spec.empty', ['{}']],
  ['.metadata.finalizers', ['x', 'y']],
  ['.kind', ['Pod']],
  ['.spec.groups.name', []],
])('%s has the values %j, whatever the other items of a list lack', (key, values) => {
  const json = `{"metadata":{"finalizers":["x","y"]},"spec":{"big":9007199254740993,"empty":{},"groups":[
    {"name":"a","rules":[]},{"name":7,"rules":[{}]},{"name":"b","rules":[{"alert":"Down"},{"record":"rate"}]}]}}`;
  expect(valuesIn(json, [key])).toEqual([values]);
});

test('an object that is nested too deeply to write out does not fail its neighbours', () => {
  const json = `{"spec":{"a":${'{"a":'.repeat(100_000)}1${'}'.repeat(100_000)}}}`;
  expect(valuesIn(json, ['.spec'])).toEqual([['(nested too deeply)']]);
});

const env = (prefix) => ({
  env: [
    { valueFrom: { configMapKeyRef: { name: `${prefix}-key` } } },
    { valueFrom: { secretKeyRef: { name: `${prefix}-key` } } },
  ],
  envFrom: [{ configMapRef: { name: `${prefix}-all` } }, { secretRef: { name: `${prefix}-all` } }],
});

test('uses has every way in which a pod can refer to another object', () => {
  const spec = {
    serviceAccountName: 'runner',
    imagePullSecrets: [{ name: 'pull' }],
    initContainers: [env('init')],
    containers: [{ env: [] }, env('app')],
    ephemeralContainers: [env('debug')],
    volumes: [
      { configMap: { name: 'files' } },
      { secret: { secretName: 'files' } },
      {
        projected: {
          sources: [{ configMap: { name: 'projected' } }, { secret: { name: 'projected' } }],
        },
      },
      { persistentVolumeClaim: { claimName: 'data' } },
      { name: 'scratch', ephemeral: { volumeClaimTemplate: {} } },
      { csi: { nodePublishSecretRef: { name: 'csi' } } },
      { azureFile: { secretName: 'azure' } },
      { rbd: { secretRef: { name: 'rbd' } } },
    ],
  };
  const both = [
    'init-key',
    'init-all',
    'app-key',
    'app-all',
    'debug-key',
    'debug-all',
    'files',
    'projected',
  ];
  const [uses] = valuesIn(JSON.stringify({ metadata: { name: 'web' }, spec }), ['uses']);
  expect(uses.sort()).toEqual(
    [
      ...both.map((one) => `ConfigMap/${one}`),
      ...[...both, 'pull', 'csi', 'azure', 'rbd'].map((one) => `Secret/${one}`),
      'ServiceAccount/runner',
      'PersistentVolumeClaim/data',
      'PersistentVolumeClaim/web-scratch',
    ].sort(),
  );
});

test('a workload uses what its template does, and a StatefulSet the claims of its replicas', () => {
  const template = { spec: { volumes: [{ configMap: { name: 'files' } }] } };
  const usesOf = (spec, kind) =>
    valuesIn(JSON.stringify({ metadata: { name: 'db' }, spec }), ['uses'], kind)[0];
  const usual = ['ConfigMap/files', 'ServiceAccount/default'];
  expect(usesOf({ jobTemplate: { spec: { template } } }, 'cronjobs.batch')).toEqual(usual);
  expect(usesOf({ template }, 'rollouts.argoproj.io')).toEqual(usual);
  expect(usesOf({ size: 3 }, 'widgets.example.com')).toEqual([]);
  const set = {
    template,
    replicas: 2,
    ordinals: { start: 5 },
    volumeClaimTemplates: [{ metadata: { name: 'data' } }],
  };
  expect(usesOf(set, 'statefulsets.apps')).toEqual([
    ...usual,
    'PersistentVolumeClaim/data-db-5',
    'PersistentVolumeClaim/data-db-6',
  ]);
});

test('an Ingress uses its certificates, and a ServiceAccount its Secrets', () => {
  const usesOf = (object, kind) => valuesIn(JSON.stringify(object), ['uses'], kind)[0];
  expect(
    usesOf({ spec: { tls: [{}, { secretName: 'tls' }] } }, 'ingresses.networking.k8s.io'),
  ).toEqual(['Secret/tls']);
  const account = { secrets: [{ name: 'token' }], imagePullSecrets: [{ name: 'pull' }] };
  expect(usesOf(account, 'serviceaccounts')).toEqual(['Secret/token', 'Secret/pull']);
});
