import { expect, onTestFinished, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { contextOf, kubeconfigOf, scratchFolder } from '@/e2e/support/kubeconfigs';
import { testSignal } from '@/e2e/support/local-fleet';
import { post } from '@/e2e/support/product/actions';
import { startProduct } from '@/e2e/support/product/product';
import {
  healthRule,
  infoOf,
  putRule,
  rule,
  saveRule,
  statusesOf,
} from '@/e2e/support/product/rules';
import { objectOf } from '@/lib/api/features/rule';
import { clusterWith, expectKind, PODS, remove, shareWidgetProduct, small } from './widget-product';

const start = shareWidgetProduct();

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

const errorOf = async (response) => [response.status, (await response.json()).error.message];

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
  const put = (body) => product.fetch('/api/interpreters/x', { method: 'PUT', body }).then(errorOf);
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
