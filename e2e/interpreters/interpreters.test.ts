import { describe, expect, onTestFinished, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { contextOf, kubeconfigOf, scratchFolder } from '@/e2e/support/kubeconfigs';
import { simulate, testSignal } from '@/e2e/support/local-fleet';
import { crd, pod } from '@/e2e/support/objects';
import { post } from '@/e2e/support/product/actions';
import { collectEvents } from '@/e2e/support/product/events';
import { startProduct } from '@/e2e/support/product/product';
import {
  healthRule,
  infoOf,
  previewOf,
  putRule,
  rule,
  saveRule,
  statusesOf,
  widget,
  WIDGETS,
} from '@/e2e/support/product/rules';
import { shareProduct } from '@/e2e/support/product/shared-product';
import { argoTargetOf, objectOf } from '@/lib/api/features/rule';

const CRDS = 'customresourcedefinitions.apiextensions.k8s.io';
const KIND = 'widgets.example.com';
const PODS = { target: { apiVersion: 'v1', kind: 'Pod' } };
const small = healthRule('small', 'return obj.spec.size < 10');

const shared = shareProduct();

async function clusterWith(sizes = { little: 1, big: 50 }) {
  const cluster = await simulate('a');
  const columns = [{ name: 'Size', type: 'integer', jsonPath: '.spec.size' }];
  cluster.put(CRDS, crd({ ...WIDGETS, columns }));
  for (const [name, size] of Object.entries(sizes)) cluster.put(KIND, widget(name, size));
  cluster.put('pods', pod('cart'));
  return cluster;
}

const expectKind = (product) =>
  expect.poll(() => product.get('/api/kinds').then(JSON.stringify)).toContain(KIND);

async function start(sizes) {
  const cluster = await clusterWith(sizes);
  const product = await shared.resetTo([cluster]);
  await expectKind(product);
  return { cluster, product };
}

/** For tests that restart the product. Each process that it launches has the same data folder. */
async function launcher() {
  const scratch = scratchFolder(testSignal());
  const kubeconfig = scratch.write('config', kubeconfigOf({ a: contextOf(await clusterWith()) }));
  return async (...more) => {
    const args = ['--kubeconfig', kubeconfig, '--data-dir', scratch.folder, ...more];
    const product = await startProduct({ args });
    onTestFinished(() => product.stop());
    await expectKind(product);
    return product;
  };
}

const remove = (product, path) => product.fetch(`/api/interpreters/${path}`, { method: 'DELETE' });
const errorOf = async (response) => [response.status, (await response.json()).error.message];

describe('the live effect', () => {
  test('an open table follows a rule, the objects and the deletion of the rule', async () => {
    const { cluster, product } = await start();
    const seen = collectEvents(
      (await product.fetch('/api/rows?kind=widgets&watch=true', { signal: testSignal() })).body,
    );
    await expect.poll(() => seen.window?.facets.health).toEqual({ Healthy: 2 });

    await saveRule(product, small);
    await expect.poll(() => seen.window.facets.health).toEqual({ Healthy: 1, Degraded: 1 });
    cluster.put(KIND, widget('little', 11));
    await expect.poll(() => seen.window.facets.health).toEqual({ Degraded: 2 });
    expect(await infoOf(product, 'small')).toMatchObject({
      operations: ['InterpretHealth'],
      kinds: [KIND],
      objects: 2,
      errors: 0,
      millisecondsPerCall: expect.any(Number),
    });

    expect((await remove(product, 'small')).status).toBe(200);
    await expect
      .poll(() => seen.window)
      .toEqual(await product.get('/api/rows', { kind: KIND, wait: 30 }));
    expect(seen.window.rows.map(({ health }) => health)).toEqual(
      Array(2).fill({ status: 'Healthy', message: 'Ready' }),
    );
    const { unruled } = await product.get('/api/interpreters');
    expect(unruled.map(({ kind }) => kind)).toEqual([KIND]);
  });

  test('a customization outranks an Argo CD script, which outranks the native rule', async () => {
    const { product } = await start();
    const explain = () =>
      product.get('/api/interpret/object', {
        cluster: 'a',
        kind: 'po',
        namespace: 'default',
        name: 'cart',
      });
    const native = await statusesOf(product, 'pods');
    expect(await explain()).toMatchObject({
      health: { status: native.cart },
      healthBy: { source: 'native' },
      operations: { InterpretHealth: { rules: [], results: { healthy: false } } },
    });

    const ArgoHealth = 'return { status = "Suspended", message = obj.kind .. " sleeps" }';
    await saveRule(product, rule('any', { ArgoHealth }, { target: argoTargetOf('P*d') }));
    expect(await statusesOf(product, 'pods')).toEqual({ cart: 'Suspended' });
    expect((await explain()).health.message).toBe('Pod sleeps');
    await saveRule(product, healthRule('pods', 'return true', PODS));
    expect(await statusesOf(product, 'pods')).toEqual({ cart: 'Healthy' });
    expect((await explain()).healthBy).toEqual({ source: 'customization', rule: 'pods' });
    expect((await infoOf(product, 'any')).shadowed).toEqual([
      { operation: 'ArgoHealth', by: 'pods' },
    ]);

    for (const name of ['any', 'pods']) await remove(product, name);
    expect(await statusesOf(product, 'pods')).toEqual(native);
  });

  test('replicas and requests become columns that can be searched and sorted', async () => {
    const { product } = await start();
    const InterpretReplica = `function GetReplicas(obj)
      return obj.spec.size, { resourceRequest = { cpu = obj.spec.size * 100 .. "m" } } end`;
    await saveRule(product, rule('scale', { InterpretReplica }));
    await statusesOf(product);
    const query = { kind: KIND, q: 'replicas>0 cpu-request>=0.1', sort: '-cpu-request' };
    const { rows } = await product.get('/api/rows', query);
    expect(rows.map(({ cells, health }) => [cells, health.status])).toEqual([
      [{ size: 50, replicas: 50, 'cpu-request': '5', 'memory-request': null }, 'Healthy'],
      [{ size: 1, replicas: 1, 'cpu-request': '100m', 'memory-request': null }, 'Healthy'],
    ]);
  });

  test('a late health result never lands on a newer object', async () => {
    const { cluster, product } = await start({ only: 1 });
    await saveRule(
      product,
      healthRule('slow', 'for i = 1, 4e6 do end return obj.spec.size % 2 == 0'),
    );
    await statusesOf(product);
    const answers = [];
    const shownSize = async () => {
      const { rows, coverage } = await product.get('/api/rows', { kind: KIND });
      answers.push({ ...rows[0].cells, ...rows[0].health, complete: coverage.complete });
      return rows[0].cells.size;
    };
    for (let size = 2; size < 40; size++) {
      cluster.put(KIND, widget('only', size));
      await expect.poll(shownSize, { interval: 5 }).toBe(size);
    }
    const isWrong = ({ size, status, message, complete }) =>
      message === 'Waiting for its rule'
        ? complete
        : status !== (size % 2 ? 'Degraded' : 'Healthy');
    expect(answers.filter(isWrong)).toEqual([]);
    expect(await statusesOf(product)).toEqual({ only: 'Degraded' });
  });

  test('a table says when its rule is for a version that is not read', async () => {
    const { product } = await start();
    const target = { apiVersion: 'example.com/v1beta1', kind: 'Widget' };
    await saveRule(product, healthRule('old', 'return false', { target }));
    const { coverage, facets } = await product.get('/api/rows', { kind: KIND, wait: 30 });
    expect([facets.health, coverage.rules.message]).toEqual([
      { Healthy: 2 },
      expect.stringContaining('"old" is for example.com/v1beta1'),
    ]);
  });

  test('an error is Unknown with its line, for the objects that cause it alone', async () => {
    const { product } = await start();
    await saveRule(product, healthRule('odd', 'return obj.spec.size < 10 or obj.no.such'));
    const { rows } = await product.get('/api/rows', { kind: KIND, wait: 30 });
    expect(rows.map(({ health }) => health)).toEqual([
      { status: 'Unknown', message: expect.stringMatching(/^line 2: .*field 'no'/) },
      { status: 'Healthy', message: '' },
    ]);
    expect(await infoOf(product, 'odd')).toMatchObject({ errors: 1, suspended: false });
  });
});

describe('runaways', () => {
  const stuck = (call) => rule('stuck', { ArgoHealth: call }, { openLibs: true });
  test.each([
    ['an endless loop', healthRule('stuck', 'while true do end')],
    ['a backtracking pattern', stuck('string.find(string.rep("a", 300), ".-.-.-.-.-.-.-b")')],
    ['an endless copy of nothing', stuck('string.rep("", 2e9) string.rep("", 2e9)')],
  ])('%s is Unknown, is suspended after three, and harms no other kind', async (_, object) => {
    const { product } = await start({ a: 1, b: 1, c: 1, d: 1, e: 1 });
    await saveRule(product, object);
    await saveRule(product, healthRule('pods', 'return true', PODS));
    const { rows } = await product.get('/api/rows', { kind: KIND, wait: 60 });
    // Rows are evaluated in the order in which they are stored, which is not that of their names.
    const results = rows.map(({ health }) => health);
    const rankOf = ({ message }) => (message.startsWith('suspended') ? 0 : 1);
    expect(results.sort((a, b) => rankOf(a) - rankOf(b))).toEqual([
      ...Array(2).fill({ status: 'Unknown', message: expect.stringMatching(/^suspended/) }),
      ...Array(3).fill({
        status: 'Unknown',
        message: expect.stringMatching(/^(?!suspended).*limit of 1 s/),
      }),
    ]);
    expect(await infoOf(product, 'stuck')).toMatchObject({ suspended: true, calls: 3, errors: 5 });
    expect(await statusesOf(product, 'pods')).toEqual({ cart: 'Healthy' });

    await post(product, '/api/interpreters/stuck/resume', {});
    expect(await infoOf(product, 'stuck')).toMatchObject({ suspended: false });
  });
});

describe('saving', () => {
  test('a save that was answered survives kill -9, with its history', async () => {
    const launch = await launcher();
    const product = await launch();
    await saveRule(product, healthRule('small', 'return true'));
    await remove(product, 'small');
    await saveRule(product, small);
    const saved = await saveRule(product, small);
    await product.stop('SIGKILL');

    const next = await launch();
    expect(await next.get('/api/interpreters/small')).toEqual(saved);
    expect(await statusesOf(next)).toEqual({ little: 'Healthy', big: 'Degraded' });
    const { items } = await next.get('/api/interpreters/small/revisions');
    expect(items.map(({ revision, deleted }) => [revision, deleted])).toEqual([
      [3, false],
      [2, true],
      [1, false],
    ]);
  });

  test('a write over a newer edit is a conflict, and changes nothing', async () => {
    const { product } = await start();
    const first = await saveRule(product, healthRule('small', 'return true'));
    const second = await saveRule(product, { ...small, metadata: first.metadata });
    const stale = `small?resourceVersion=${first.metadata.resourceVersion}`;
    const refusals = [
      await putRule(product, first),
      await putRule(product, healthRule('small', 'return false'), '?create=true'),
      await remove(product, stale),
    ];
    expect(refusals.map(({ status }) => status)).toEqual([409, 409, 409]);
    expect(await product.get('/api/interpreters/small')).toEqual(second);
  });

  test('a rule that could never run is refused with its line', async () => {
    const { product } = await start();
    const put = (body) =>
      product.fetch('/api/interpreters/x', { method: 'PUT', body }).then(errorOf);
    const refusal = (object) => put(JSON.stringify(object));
    const says = (text) => [400, expect.stringContaining(text)];
    expect(await refusal(healthRule('x', '\nreturn return'))).toEqual(says('luaScript: line 3: '));
    expect(await refusal(rule('x', { Retain: '\nfunction retain() end' }))).toEqual(
      says('line 2: the script defines no function Retain'),
    );
    expect(await refusal(healthRule('x', `--${'x'.repeat(300_000)}`))).toEqual(says('256 KiB'));
    const spec = { ...small.spec, customizations: { healthInterpretaton: { luaScript: '' } } };
    expect(await refusal({ ...rule('x', {}), spec })).toEqual(says('"healthInterpretation"?'));
    expect(await refusal(small)).toEqual(says('the URL says "x"'));
    expect(await put('a: 1\n---\nb: 2')).toEqual(says('An import takes several'));
    expect(await put('a: [')).toEqual(says('not valid YAML'));
    expect((await product.get('/api/interpreters')).items).toEqual([]);
    expect((await remove(product, 'x')).status).toBe(404);
  });

  test('an import shows its plan before it writes, and an export imports as unchanged', async () => {
    const { product } = await start();
    await saveRule(product, healthRule('small', 'return true'));
    const documents = [small, healthRule('zz', 'return false'), healthRule('bad', 'end')];
    const files = [
      { path: 'all.yaml', text: documents.map((one) => JSON.stringify(one)).join('\n---\n') },
      { path: 'argo/_.example.com/_/health.lua', text: 'return { status = "Healthy" }' },
    ];
    const fates = async (request) => {
      const { items } = await (await post(product, '/api/interpret/import', request)).json();
      return items.map(({ action }) => action).sort();
    };
    expect(await fates({ files })).toEqual(['add', 'add', 'refuse', 'replace']);
    expect((await product.get('/api/interpreters')).items).toHaveLength(1);
    expect(await fates({ files, write: true, replacing: {} })).toEqual([
      'add',
      'add',
      'refuse',
      'refuse',
    ]);
    expect(await fates({ files, write: true })).toEqual([
      'refuse',
      'replace',
      'unchanged',
      'unchanged',
    ]);
    await expect.poll(() => statusesOf(product)).toEqual({ little: 'Healthy', big: 'Degraded' });

    const text = await (await product.fetch('/api/interpret/export')).text();
    const exported = parseAllDocuments(text).map((document) => document.toJS());
    expect(exported[1]).toEqual(small);
    expect(exported[2].spec).toEqual(rule('zz', {}).spec);
    expect(text).toContain('# InterpretHealth is left out, because "small" defines it too');
    expect(await fates({ files: [{ path: 'out.yaml', text }] })).toEqual([
      'unchanged',
      'unchanged',
      'unchanged',
    ]);
  });

  test('an import warns of the rules that it outranks, and can be removed as a whole', async () => {
    const { product } = await start();
    await saveRule(product, small);
    const status = (text) => ({ InterpretStatus: `function ReflectStatus(obj) ${text} end` });
    const pods = (name, text) => objectOf({ name, ...PODS, scripts: status(text) });
    await saveRule(product, pods('pods', 'return {}'));
    const documents = [
      healthRule('declarative', 'return true'),
      pods('pods', 'return obj.status'),
      pods('pods-too', 'return obj.spec'),
    ];
    const files = documents.map((one) => ({ path: 'a.yaml', text: JSON.stringify(one) }));
    const send = async (write) =>
      (await post(product, '/api/interpret/import', { files, write })).json();
    expect((await send(false)).items.map(({ warnings }) => warnings)).toEqual([
      ['It outranks "small", whose InterpretHealth would no longer apply to Widget.'],
      undefined,
      ['Its InterpretStatus would not apply, because "pods" outranks it.'],
    ]);

    const { id } = await send(true);
    await expect.poll(() => statusesOf(product)).toEqual({ little: 'Healthy', big: 'Healthy' });
    await expect.poll(() => infoOf(product, 'pods-too')).toMatchObject({ importedAt: id });
    const { metadata } = await product.get('/api/interpreters/pods-too');
    await saveRule(product, { ...pods('pods-too', 'return { edited = true }'), metadata });
    const removal = await product.fetch(`/api/interpret/import?id=${id}`, { method: 'DELETE' });
    expect(await removal.json()).toEqual({ deleted: ['declarative'], restored: ['pods'] });
    await expect.poll(() => statusesOf(product)).toEqual({ little: 'Healthy', big: 'Degraded' });
    expect((await product.get('/api/interpreters/pods')).spec).toEqual(
      pods('pods', 'return {}').spec,
    );
  });

  test("the demo's rules come and go with it", async () => {
    const launch = await launcher();
    const demo = await launch('--demo');
    await expect
      .poll(() =>
        demo.get('/api/rows', { kind: 'databases', wait: 30 }).then(({ facets }) => facets.health),
      )
      .toEqual({ Healthy: 17, Degraded: 1 });
    for (const kind of ['pipelines', 'certificates']) await statusesOf(demo, kind);
    const { items } = await demo.get('/api/interpreters');
    expect(items.map(({ errors, calls }) => [errors, calls > 0])).toEqual(Array(3).fill([0, true]));
    await demo.stop();
    expect((await (await launch()).get('/api/interpreters')).items).toEqual([]);
  });
});

describe('the workbench', () => {
  test('a preview counts what would change over the fleet, and changes nothing', async () => {
    const sizes = Object.fromEntries(Array.from({ length: 1200 }, (_, at) => [`w-${at}`, at]));
    const { product } = await start(sizes);
    const preview = await previewOf(
      product,
      healthRule('x', 'return obj.spec.size ~= 7 and (obj.spec.size > 2 or nil)'),
    );
    expect(preview).toMatchObject({
      state: 'done',
      judged: 1200,
      total: 1200,
      kinds: [{ coverage: { complete: true } }],
      changes: [
        { to: 'Degraded', count: 1, rows: [{ name: 'w-7', before: { status: 'Healthy' } }] },
        { to: 'Unknown', count: 3 },
      ],
      failures: [{ count: 3, message: expect.stringContaining('returned nil') }],
    });
    expect((await product.get('/api/rows', { kind: KIND })).facets.health).toEqual({
      Healthy: 1200,
    });
  });

  test('a preview shows what a moved target gives back, and stops a runaway', async () => {
    const { product } = await start({ a: 50, b: 1, c: 1, d: 1 });
    await saveRule(product, small);
    const moved = await previewOf(
      product,
      healthRule('small', 'return true', { target: { apiVersion: 'v9', kind: 'None' } }),
    );
    expect(moved.changes).toMatchObject([{ to: 'Healthy', count: 1 }]);
    const runaway = await previewOf(product, healthRule('small', 'while true do end'));
    expect(runaway).toMatchObject({ state: 'stopped', judged: 3, total: 4 });
    expect(await infoOf(product, 'small')).toMatchObject({ suspended: false, errors: 0 });
  });

  test('a trial takes a pasted object, and gives results, prints and problems', async () => {
    const { product } = await start();
    const trial = async (request) => (await post(product, '/api/interpret/run', request)).json();
    const script = 'function ReviseReplica(obj, n) print("to", n) obj.spec.size = n return obj end';
    const object = '\ufeffkind: Widget\r\nspec: {size: 1}\r\n';
    expect(await trial({ operation: 'ReviseReplica', script, object, replicas: 3 })).toMatchObject({
      results: { revised: { kind: 'Widget', spec: { size: 3 } } },
      printed: ['to\t3'],
    });
    expect((await trial({ operation: 'Retain', script })).problem.line).toBe(1);
    expect(
      (await trial({ operation: 'ReviseReplica', script, object: '[' })).error.message,
    ).toMatch(/^object: /);
  });
});
