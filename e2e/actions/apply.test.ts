import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { TEMPLATES } from '@/components/apply/templates';
import { crd } from '@/e2e/support/objects';
import { act, outcomes, post, preview, run } from '@/e2e/support/product/actions';
import { startProduct } from '@/e2e/support/product/product';
import { apply, configMap, target, workload } from '@/e2e/support/product/writes';
import { borrowApiServers } from '@/e2e/support/servers/server-pool';
import { APPS, CORE } from '@/e2e/support/servers/workloads';

const BOTH = ['east', 'prod-west'];
let fleet, east, west, product, dataDir;

const read = (cluster, what, path) =>
  cluster.kubectl(['get', ...what.split(' '), '-o', `jsonpath={${path}}`]);
const states = ({ items }) => items.map(({ state }) => state);
const deployment = (...parts) => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  ...workload(...parts),
});

beforeAll(async () => {
  fleet = await borrowApiServers(BOTH);
  [east, west] = BOTH.map((name) => fleet.cluster(name));
  dataDir = mkdtempSync(join(tmpdir(), 'fleetglass-apply-'));
  product = await startProduct({ args: ['--kubeconfig', fleet.kubeconfig, '--data-dir', dataDir] });
  await product.get('/api/rows', { kind: 'pods', wait: 30 });
});

afterAll(async () => {
  await product?.stop();
  await fleet?.stop();
  rmSync(dataDir, { recursive: true, force: true });
});

const GADGETS = crd({ group: 'example.org', plural: 'gadgets', kind: 'Gadget' });
const gadget = (name, spec, namespace = 'default') => ({
  apiVersion: 'example.org/v1',
  kind: 'Gadget',
  metadata: { name, namespace },
  spec,
});

test('Namespaces and CRDs go first, and what needs them says that it was not validated', async () => {
  const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'lab' } };
  const objects = [
    gadget('one', { id: 9007199254740993n }, 'lab'),
    configMap('plain'),
    GADGETS,
    namespace,
  ];
  const action = apply(objects, BOTH, { namespace: 'lab' });
  const checked = await preview(product, action);
  expect(checked.items.slice(0, 4)).toMatchObject([
    { target: { name: 'gadgets.example.org', namespace: '' }, message: 'Would be created.' },
    { target: { kind: 'namespaces', name: 'lab' }, message: 'Would be created.' },
    {
      target: { kind: 'configmaps', namespace: 'lab' },
      message: expect.stringContaining('not validated'),
    },
    {
      target: { kind: 'gadgets.example.org' },
      message: expect.stringContaining('not validated'),
    },
  ]);
  expect(states(checked)).toEqual(Array(8).fill('ready'));
  expect(checked.diffs).toHaveLength(4);
  expect((await east.request('GET', '/api/v1/namespaces/lab')).status).toBe(404);
  await expect(run(product, action, { ...checked, confirmation: null })).rejects.toThrow(
    '2 clusters',
  );

  expect(outcomes(await run(product, action, checked))).toEqual(Array(8).fill('done'));
  const { text, json } = await west.request(
    'GET',
    '/apis/example.org/v1/namespaces/lab/gadgets/one',
  );
  expect(text).toContain('"id":9007199254740993');
  expect(json.metadata.managedFields).toMatchObject([
    { manager: 'fleetglass', operation: 'Apply' },
  ]);
  expect((await product.get('/api/audit', { text: 'apply lab/one done' })).total).toBe(2);

  expect(outcomes(await run(product, action, checked))).toEqual(Array(8).fill('unchanged'));
  expect(states(await preview(product, action, []))).toEqual(Array(8).fill('unchanged'));
});

test('an object may use a field or a version that its CRD gains in the same manifest', async () => {
  const dials = (properties, ...versions) => {
    const definition = crd({ group: 'example.org', plural: 'dials', kind: 'Dial' });
    const schema = {
      openAPIV3Schema: { type: 'object', properties: { spec: { type: 'object', properties } } },
    };
    definition.spec.versions = versions.map((name) => ({
      name,
      served: true,
      storage: name === 'v1',
      schema,
    }));
    return definition;
  };
  const dial = (name, version, spec) => ({
    ...gadget(name, spec),
    apiVersion: `example.org/${version}`,
    kind: 'Dial',
  });
  const size = { type: 'integer' };
  await act(product, apply([dials({ size }, 'v1'), dial('old', 'v1', { size: 1 })]));
  const next = [
    dials({ size, turns: size }, 'v1', 'v2'),
    dial('old', 'v1', { turns: 2 }),
    dial('new', 'v2', { turns: 3 }),
  ];
  expect(await act(product, apply(next))).toMatchObject(Array(3).fill({ outcome: 'done' }));
  expect(await read(east, 'dials.v1.example.org', '.items[*].spec.turns')).toBe('3 2');
});

test('a conflict is shown, is taken over only by its fingerprint, and a later one is new', async () => {
  await east.create(`${APPS}/deployments?fieldManager=helm`, workload('owned'));
  const setImage = (tag) => east.kubectl(['set', 'image', 'deploy/owned', `app=shop/app:${tag}`]);
  await setImage(2);
  const action = apply([
    deployment('owned', {}, { containers: [{ name: 'app', image: 'shop/app:9' }] }),
  ]);
  const accepting = ({ items }) =>
    items.map(({ target, conflicts }) => ({
      ...target,
      fingerprints: conflicts.map((one) => one.fingerprint),
    }));

  const shown = await preview(product, action);
  const field = '.spec.template.spec.containers[name="app"].image';
  expect(shown.items).toMatchObject([
    { state: 'conflict', conflicts: [{ field, manager: 'kubectl-set' }] },
  ]);
  expect(shown.diffs[0]).toMatch(/- name: app\n- +image: shop\/app:2\n\+ +image: shop\/app:9$/m);
  expect(await run(product, action, shown)).toMatchObject([
    { outcome: 'failed', message: `The field manager kubectl-set owns ${field}.` },
  ]);

  const accepted = await preview(product, action, accepting(shown));
  expect(states(accepted)).toEqual(['ready']);
  await setImage(3);
  expect(outcomes(await run(product, action, accepted))).toEqual(['failed']);
  const later = await preview(product, action, accepting(shown));
  expect(states(later)).toEqual(['conflict']);
  expect(await read(east, 'deploy/owned', '..image')).toBe('shop/app:3');

  const last = await preview(product, action, accepting(later));
  await east.kubectl(['label', 'deploy/owned', 'beside=it']);
  expect(await run(product, action, last)).toMatchObject([
    { outcome: 'done', message: expect.stringContaining('from kubectl-set') },
  ]);
  expect(await read(east, 'deploy/owned', '..image')).toBe('shop/app:9');
});

test.each([
  ['adds a field', { a: '1', b: 'bob' }],
  ['changes a value', { a: '9' }],
])('a run is refused if another apply %s after its dry run', async (_, theirs) => {
  const applying = (data) => apply([configMap('shared', data)]);
  await act(product, applying({ a: '1' }));
  const checked = await preview(product, applying({ a: '2' }));
  await act(product, applying(theirs));
  expect(await run(product, applying({ a: '2' }), checked)).toMatchObject([
    { outcome: 'failed', message: expect.stringContaining('changed since the dry run') },
  ]);
  expect(JSON.parse(await read(east, 'cm/shared', '.data'))).toEqual(theirs);

  const again = await preview(product, applying({ a: '2' }), [checked.items[0].target]);
  expect(outcomes(await run(product, applying({ a: '2' }), again))).toEqual(['done']);
  expect(outcomes(await run(product, applying({ a: '2' }), again))).toEqual(['unchanged']);
  expect(await read(east, 'cm/shared', '.data')).toBe('{"a":"2"}');
});

test("a new status and other managers' fields do not stop a run, but a container's applied image does", async () => {
  const applying = (tag) => {
    const containers = [{ name: 'app', image: `shop/app:${tag}`, resources: {} }];
    return apply([deployment('busy', {}, { containers })]);
  };
  await act(product, applying(1));
  const checked = await preview(product, applying(2));
  const stale = await preview(product, applying(3));
  await east.request('PATCH', `${APPS}/deployments/busy/status`, { status: { replicas: 1 } });
  await east.kubectl(['set', 'resources', 'deploy/busy', '--limits=cpu=1']);
  await east.kubectl(['set', 'env', 'deploy/busy', 'LEVEL=debug']);
  await act(product, { type: 'label', labels: { tier: 'gold' } }, [target('deploy', 'busy')]);
  expect(outcomes(await run(product, applying(2), checked))).toEqual(['done']);
  expect(outcomes(await run(product, applying(3), stale))).toEqual(['failed']);
  expect(await read(east, 'deploy/busy', '..image')).toBe('shop/app:2');
});

test('an object that appears or is replaced after the dry run is left alone', async () => {
  const action = apply([configMap('raced', { mine: 'yes' })]);
  const create = () => east.create(`${CORE}/configmaps`, configMap('raced'));
  const absent = await preview(product, action);
  await create();
  expect((await run(product, action, absent))[0].message).toContain('created after the dry run');
  const present = await preview(product, action);
  await east.request('DELETE', `${CORE}/configmaps/raced`);
  expect((await run(product, action, present))[0].message).toBe(
    'It was deleted after the dry run.',
  );
  await create();
  expect((await run(product, action, present))[0].message).toContain('A new object has its name');
  expect(await read(east, 'cm/raced', '.data')).toBe('{"level":"info"}');
});

test("a cluster's refusal names the line, and fails only its own object", async () => {
  const containers = [{ name: 'app', image: 'app', imagePulPolicy: 'Always' }];
  const typo = deployment('typo', {}, { containers });
  const invalid = deployment('invalid', {}, { restartPolicy: 'Sometimes' });
  const unserved = { ...gadget('lost', {}), kind: 'Gizmo' };
  const action = apply([configMap('fine'), typo, invalid, unserved]);
  const lineOf = (text) => action.manifest.split('\n').findIndex((line) => line.includes(text)) + 1;
  const checked = await preview(product, action);
  expect(checked.items.map(({ message }) => message)).toEqual([
    'Would be created.',
    expect.stringMatching(`^At line ${lineOf('imagePulPolicy')} .*field not declared`),
    expect.stringMatching(`^At line ${lineOf('Sometimes')} .*Unsupported value`),
    `At line ${lineOf('Gizmo')} of the manifest: the cluster does not serve the kind "Gizmo" in example.org/v1.`,
  ]);
  expect(outcomes(await run(product, action, { items: [checked.items[1]] }))).toEqual(['failed']);
  await expect(
    preview(product, apply([configMap('twice'), configMap('twice', {}, { namespace: 'default' })])),
  ).rejects.toThrow('line 8: the ConfigMap twice is already at line 1');
});

test('every template passes a dry run, once its blanks are filled in', async () => {
  const manifest = Object.values(TEMPLATES).join('---\n').replace('""', 'filled-in');
  expect(new Set(states(await preview(product, apply(manifest))))).toEqual(new Set(['ready']));
});

test('too many objects over all clusters are refused by the name of the limit', async () => {
  const items = Array.from({ length: 5001 }, (_, at) => configMap(`many-${at}`));
  const action = apply(JSON.stringify({ apiVersion: 'v1', kind: 'List', items }), BOTH);
  const response = await post(product, '/api/actions/preview', { action });
  expect((await response.json()).error).toMatchObject({
    code: 'limit-exceeded',
    message: expect.stringMatching(/10,002 objects.*limit of 10,000/),
  });
});

test("a Secret's values are in no answer and on no disk, and its blanks are never applied", async () => {
  const secret = (stringData, more = {}) => ({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'login' },
    stringData,
    ...more,
  });
  const answers = [];
  async function attempt(object) {
    const checked = await preview(product, apply([object]));
    const results = await run(product, apply([object]), checked);
    answers.push(checked, results);
    return { ...checked, outcome: results[0].outcome };
  }
  expect((await attempt(secret({ user: 'hunter2-a', word: 'hunter2-b' }))).outcome).toBe('done');
  const changed = await attempt(secret({ user: 'hunter2-a', word: 'hunter2-c' }));
  expect(changed.diffs[0]).toContain(
    '   user: (hidden)\n-  word: (hidden)\n+  word: (hidden, new)',
  );
  expect(
    (await attempt(secret({ word: 'hunter2-d' }, { type: 'kubernetes.io/tls' }))).outcome,
  ).toBe('failed');
  expect((await attempt(secret({ word: 'x' }, { immutable: 'hunter2-e' }))).outcome).toBe('failed');

  const { manifest } = await product.get('/api/actions/copy', target('secrets', 'login'));
  await expect(preview(product, apply(manifest, BOTH))).rejects.toThrow(
    /line \d+: data.user has no value/,
  );
  expect(atob(await read(east, 'secret/login', '.data.word'))).toBe('hunter2-c');

  const kept = [
    JSON.stringify([answers, manifest]),
    product.output(),
    ...readdirSync(dataDir).map((file) => readFileSync(join(dataDir, file), 'latin1')),
  ].join();
  expect(kept).not.toMatch(new RegExp(`hunter2|${btoa('hunter')}`));
});

test("a value under stringData conflicts with another manager's", async () => {
  const secret = (word) => ({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'theirs' },
    type: 'Opaque',
    stringData: { word },
  });
  await east.create(`${CORE}/secrets?fieldManager=vault`, secret('rotated'));
  const action = apply([secret('mine')]);
  const checked = await preview(product, action);
  expect(checked.items).toMatchObject([
    { state: 'conflict', conflicts: [{ field: '.data.word', manager: 'vault' }] },
  ]);
  expect(outcomes(await run(product, action, checked))).toEqual(['failed']);
  expect(atob(await read(east, 'secret/theirs', '.data.word'))).toBe('rotated');
  const same = await preview(product, apply([secret('rotated')], ['east'], { reportDrift: true }));
  expect(same.items).toMatchObject([{ state: 'unchanged', warnings: [] }]);
});

test('a copy of a Service, a Job or a pod can be created elsewhere', async () => {
  const { template } = workload('copied', {}, { restartPolicy: 'Never' }).spec;
  await east.create(`${CORE}/services`, {
    metadata: { name: 'copied' },
    spec: { type: 'NodePort', ports: [{ port: 80 }] },
  });
  await east.create('/apis/batch/v1/namespaces/default/jobs', {
    metadata: { name: 'copied' },
    spec: { template },
  });
  const ownerReferences = [{ apiVersion: 'v1', kind: 'Node', name: 'gone', uid: '1' }];
  await east.create(`${CORE}/pods`, {
    metadata: { name: 'copied', ownerReferences },
    spec: { ...template.spec, nodeName: 'gone' },
  });
  const copies = await Promise.all(
    ['svc', 'jobs', 'pods'].map((kind) => product.get('/api/actions/copy', target(kind, 'copied'))),
  );
  const manifest = copies.map((copy) => copy.manifest).join('---\n');
  expect(manifest).not.toMatch(/clusterIP|nodePort|nodeName|uid|status|ownerRef|managedFields/);
  expect(parse(copies[1].manifest).spec.selector).toBeUndefined();
  const action = apply(manifest, ['prod-west'], { reportDrift: true });
  expect(outcomes(await act(product, action))).toEqual(['done', 'done', 'done']);
  expect((await preview(product, action)).items).toMatchObject(
    Array(3).fill({ state: 'unchanged', warnings: [] }),
  );
});

test('what an apply cannot remove is said, even where it would change nothing', async () => {
  await east.create(`${CORE}/configmaps`, configMap('alike'));
  await west.create(`${CORE}/configmaps`, configMap('alike', { level: 'info', extra: 'x' }));
  const { manifest } = await product.get('/api/actions/copy', target('cm', 'alike'));
  const { items } = await preview(product, apply(manifest, ['prod-west'], { reportDrift: true }));
  expect(items).toMatchObject([
    {
      state: 'unchanged',
      warnings: [
        { message: expect.stringContaining('still differ from the manifest in data.extra.') },
      ],
    },
  ]);
});

test("the output of kubectl get, with another cluster's uid and version, is applied as a clean one", async () => {
  await east.kubectl(['apply', '-f', '-'], JSON.stringify(deployment('exported')));
  const list = await east.kubectl([
    'get',
    'deploy',
    '--field-selector=metadata.name=exported',
    '-o',
    'yaml',
    '--show-managed-fields',
  ]);
  expect(outcomes(await act(product, apply(list, ['prod-west'])))).toEqual(['done']);
  expect(await read(west, 'deploy/exported', '.metadata.annotations')).toBe('');
});
