import { afterAll, beforeAll, expect, test } from 'vitest';
import { act, outcomes, preview, run } from '@/e2e/support/product/actions';
import { startProduct } from '@/e2e/support/product/product';
import {
  installCrds,
  poolCrd,
  POOLS,
  target,
  WIDGET_CRD,
  WIDGETS,
  workload,
} from '@/e2e/support/product/writes';
import { borrowApiServers } from '@/e2e/support/servers/server-pool';
import { APPS, CORE } from '@/e2e/support/servers/workloads';
import { LAST_APPLIED } from '@/lib/kube/object';

let fleet, east, product;

const read = (what, path) => east.kubectl(['get', what, '-o', `jsonpath={${path}}`]);

beforeAll(async () => {
  fleet = await borrowApiServers(['east']);
  east = fleet.cluster('east');
  await installCrds(east, [WIDGET_CRD, poolCrd({ isScalable: true })]);
  await fleet.startControllers(east, ['deployment', 'statefulset', 'daemonset']);
  product = await startProduct({ args: ['--kubeconfig', fleet.kubeconfig] });
  await product.get('/api/rows', { kind: 'pods', wait: 30 });
});

afterAll(async () => {
  await product?.stop();
  await fleet?.stop();
});

test('a draft with a BOM and CRLF is read as kubectl reads it, and the cluster checks it', async () => {
  const volumes = [{ name: 'keys', secret: { secretName: 'keys', defaultMode: 256 } }];
  await east.create(`${APPS}/deployments`, workload('modes', {}, { volumes }));
  const base = await east.kubectl(['get', 'deploy/modes', '-o', 'yaml']);
  const edit = (from, to) => ({
    type: 'edit',
    base,
    draft: `\ufeff${base.replace(from, to).replaceAll('\n', '\r\n')}`,
  });
  const targets = [target('deploy', 'modes')];

  const { items } = await preview(product, edit('replicas: 2', 'replicsa: 2'), targets);
  expect(items[0]?.message).toMatch(/^.{0,80}unknown field "spec.replicsa"/);
  for (const [from, to, cause] of [
    ['  replicas: 2', '  replicas: two', 'spec.replicas takes int32'],
    ['Mode: 256', 'Mode: all', 'spec.template.spec.volumes.secret.defaultMode takes int32'],
  ]) {
    const line = base.slice(0, base.indexOf(from)).split('\n').length;
    const [item] = (await preview(product, edit(from, to), targets)).items;
    expect(item?.message).toContain(`At line ${line} of the draft: ${cause}`);
  }
  await expect(preview(product, edit('  name: modes', '  name: other'), targets)).rejects.toThrow(
    /line \d+: an edit cannot change metadata.name/,
  );
  expect(outcomes(await act(product, edit('Mode: 256', 'Mode: 0644'), targets))).toEqual(['done']);
  expect(await read('deploy/modes', '..defaultMode')).toBe('420');
});

test('no write lands on a new object of the same name', async () => {
  const create = () => east.create(`${APPS}/deployments`, workload('twin'));
  await create();
  const base = await east.kubectl(['get', 'deploy/twin', '-o', 'yaml']);
  const action = { type: 'edit', base, draft: base.replace('app:1', 'app:2') };
  const checked = await preview(product, action, [target('deploy', 'twin')]);
  await east.request('DELETE', `${APPS}/deployments/twin`);
  await create();
  expect(await run(product, action, checked)).toMatchObject([
    { outcome: 'failed', message: expect.stringContaining('A new object has its name') },
  ]);
  expect(outcomes(await run(product, { type: 'delete' }, checked))).toEqual(['unchanged']);
  expect(await read('deploy/twin', '..image')).toBe('shop/app:1');
});

/** An edit of the object as the editor would show it now. */
async function editOf(kind, name, change) {
  const { object } = await product.get('/api/object', target(kind, name));
  const draft = structuredClone(object);
  change(draft);
  return { type: 'edit', base: JSON.stringify(object), draft: JSON.stringify(draft) };
}

test('a conflict is overruled for the value that was reviewed, and not for a later one', async () => {
  await east.create(`${APPS}/deployments`, workload('raced'));
  const scale = (replicas: number) =>
    east.request('PATCH', `${APPS}/deployments/raced`, { spec: { replicas } });
  const edit = await editOf('deploy', 'raced', ({ spec }) => (spec.replicas = 3));
  const action = { ...edit, overwrite: true };
  await scale(4);
  const checked = await preview(product, action, [target('deploy', 'raced')]);
  await scale(6);
  expect(await run(product, action, checked)).toMatchObject([
    { outcome: 'failed', message: expect.stringContaining('edited in spec.replicas') },
  ]);
  expect(await read('deploy/raced', '.spec.replicas')).toBe('6');
  expect(outcomes(await act(product, action, [checked.items[0].target]))).toEqual(['done']);
});

test('a scale conflicts with a count that changed after its review, and with nothing else', async () => {
  await east.create(`${APPS}/deployments`, workload('surge'));
  const patch = (change: object) => east.request('PATCH', `${APPS}/deployments/surge`, change);
  const action = { type: 'scale', replicas: 1 };
  const checked = await preview(product, action, [target('deploy', 'surge')]);
  await patch({ spec: { replicas: 6 } });
  expect(await run(product, action, checked)).toMatchObject([
    { outcome: 'failed', message: 'Replicas went from 2 to 6 after the dry run.' },
  ]);
  expect(await read('deploy/surge', '.spec.replicas')).toBe('6');

  const again = await preview(product, action, [checked.items[0].target]);
  await patch({ metadata: { labels: { tier: 'gold' } } });
  expect(outcomes(await run(product, action, again))).toEqual(['done']);
  expect(outcomes(await run(product, action, again))).toEqual(['unchanged']);

  await patch({ spec: { replicas: 4 } });
  delete again.items[0].target.fromReplicas;
  expect(outcomes(await run(product, action, again))).toEqual(['done']);
});

test('a bulk edit leaves out a workload that lacks the edited container', async () => {
  await east.create(`${APPS}/deployments`, workload('front'));
  const containers = [{ name: 'api', image: 'shop/api:1' }];
  await east.create(`${APPS}/deployments`, workload('back', {}, { containers }));
  const edit = await editOf('deploy', 'front', ({ spec }) => {
    spec.template.spec.containers[0].image = 'shop/app:2';
  });
  const targets = [target('deploy', 'front'), target('deploy', 'back')];
  expect((await preview(product, { ...edit, overwrite: true }, targets)).items).toMatchObject([
    { state: 'ready' },
    {
      state: 'failed',
      message: expect.stringContaining('no spec.template.spec.containers[name=app]'),
    },
  ]);
});

test('a draft without its status conflicts with nothing, and the audit has what was written', async () => {
  await east.kubectl(['run', 'tidy', '--image=a']);
  const edit = await editOf('pods', 'tidy', (draft) => {
    delete draft.status;
    delete draft.spec.dnsPolicy;
    draft.metadata.labels.tier = 'gold';
  });
  await east.request('PATCH', `${CORE}/pods/tidy/status`, { status: { phase: 'Running' } });
  expect(outcomes(await act(product, edit, [target('pods', 'tidy')]))).toEqual(['done']);
  const { items } = await product.get('/api/audit', { text: 'default/tidy' });
  expect(items.map(({ detail }) => detail)).toEqual(['Changes metadata.labels.tier.']);
});

test("an edit keeps a Secret's hidden values unless it says otherwise", async () => {
  const metadata = { name: 'keys', annotations: { team: 'shop' } };
  const stringData = { user: 'ann', old: 'kept', spare: 'gone' };
  const manifest = { apiVersion: 'v1', kind: 'Secret', metadata, stringData };
  await east.kubectl(['apply', '-f', '-'], JSON.stringify(manifest));
  const edit = await editOf('secrets', 'keys', (draft) => {
    delete draft.metadata.annotations;
    draft.data = { user: '', renamed: '', spare: '(empty)' };
    draft.stringData = { user: '' };
  });
  const checked = await preview(product, edit, [target('secrets', 'keys')]);
  expect(checked.items[0]?.message).toContain('Would move the value of data.old to data.renamed.');
  expect(outcomes(await run(product, edit, checked))).toEqual(['done']);
  const { json } = await east.request('GET', `${CORE}/secrets/keys`);
  expect(json.data).toEqual({ user: btoa('ann'), renamed: btoa('kept'), spare: '' });
  expect(Object.keys(json.metadata.annotations)).toEqual([LAST_APPLIED]);

  // In a bulk edit, the same rename can meet a Secret that lacks the old key, or has the new one too.
  const renaming = await editOf('secrets', 'keys', (draft) => {
    draft.data = { login: '', renamed: '', spare: '' };
  });
  for (const [name, data] of [
    ['neither', { other: 'eA==' }],
    ['both', { user: 'eA==', login: 'eQ==' }],
  ]) {
    await east.create(`${CORE}/secrets`, { metadata: { name }, data });
    expect((await preview(product, renaming, [target('secrets', name)])).items).toMatchObject([
      { state: 'failed', message: expect.stringContaining('renames data.user') },
    ]);
  }

  const plain = await editOf('secrets', 'keys', ({ data }) => (data.user = 'not base64!'));
  await expect(preview(product, plain, [target('secrets', 'keys')])).rejects.toThrow(
    'data.user is not base64; write plain text under stringData',
  );
});

test('a Secret inside another object keeps its values through an edit, and a list of it is audited', async () => {
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'db' } };
  const manifests = [
    { ...secret, data: { word: btoa('hunter3') } },
    { kind: 'Job', tries: 1 },
  ];
  const header = { apiVersion: 'example.com/v1', kind: 'Widget', metadata: { name: 'carrier' } };
  await east.create(WIDGETS, { ...header, spec: { manifests } });
  const edit = await editOf('widgets', 'carrier', ({ spec }) => {
    spec.manifests[1].tries = 2;
    spec.manifests.reverse();
  });
  const checked = await preview(product, edit, [target('widgets', 'carrier')]);
  expect(JSON.stringify([edit, checked])).not.toContain(btoa('hunter3'));
  expect(outcomes(await run(product, edit, checked))).toEqual(['done']);

  const { json } = await east.request('GET', `${WIDGETS}/carrier`);
  expect(json.spec.manifests).toEqual([{ kind: 'Job', tries: 2 }, manifests[0]]);

  // A list from the cluster's own version passes through, and is never parsed.
  await product.get(`/k8s/clusters/east${WIDGETS}`, {
    resourceVersion: json.metadata.resourceVersion,
  });
  const { items } = await product.get('/api/audit', { text: 'Widget', type: 'reveal' });
  expect(items).toMatchObject([{ via: 'k8s', name: '' }]);
});

test('a deletion that a finalizer holds is reported as Terminating', async () => {
  const metadata = { name: 'held', finalizers: ['example.com/backup'] };
  await east.create(`${CORE}/configmaps`, { metadata });
  const [result] = await act(product, { type: 'delete' }, [target('cm', 'held')]);
  expect(result?.message).toBe('It stays Terminating, held by the finalizer example.com/backup.');
});

test("a dry run shows the cluster's warnings", async () => {
  const labels = { 'pod-security.kubernetes.io/warn': 'restricted' };
  await east.create('/api/v1/namespaces', { metadata: { name: 'strict', labels } });
  await east.create('/apis/apps/v1/namespaces/strict/deployments', workload('lax'));
  const targets = [{ ...target('deploy', 'lax'), namespace: 'strict' }];
  await expect
    .poll(async () => (await preview(product, { type: 'restart' }, targets)).items[0]?.warnings)
    .toEqual([
      { message: expect.stringContaining('would violate PodSecurity "restricted:latest"') },
    ]);
});

test("an undo brings back the revision's annotations, as kubectl does", async () => {
  const CAUSE = 'kubernetes.io/change-cause';
  const causes = async () =>
    (await east.kubectl(['rollout', 'history', 'deploy/noted'])).match(/^\d+ +\w+/gm)?.join();
  await east.create(`${APPS}/deployments`, workload('noted', { annotations: { [CAUSE]: 'good' } }));
  await expect.poll(causes).toMatch(/^1 +good$/);
  await east.request('PATCH', `${APPS}/deployments/noted`, {
    metadata: { annotations: { [CAUSE]: 'bad', ticket: '7' } },
    spec: { template: { spec: { containers: [{ name: 'app', image: 'shop/app:2' }] } } },
  });
  await expect.poll(causes).toMatch(/2 +bad$/);
  await act(product, { type: 'undo' }, [target('deploy', 'noted')]);
  await expect.poll(causes).toMatch(/^2 +bad,3 +good$/);
  expect(await read('deploy/noted', '.metadata.annotations')).not.toMatch(/bad|ticket/);
});

const TEMPLATE_GENERATION = 'metadata.annotations["deprecated.daemonset.template.generation"]';

for (const [kind, revisions, changedByServer] of [
  ['deployments', 'replicasets', []],
  ['statefulsets', 'controllerrevisions', []],
  [
    'daemonsets',
    'controllerrevisions',
    [{ path: TEMPLATE_GENERATION, before: '"2"', after: '"3"' }],
  ],
]) {
  test(`a rollout of ${kind} is undone once, however often it is tried`, async () => {
    const count = async () =>
      (await east.kubectl(['get', revisions, '-l', `app=${kind}`, '-o', 'name'])).split('/')
        .length - 1;
    await east.create(`${APPS}/${kind}`, workload(kind));
    await expect.poll(count).toBe(1);
    const targets = [target(kind, kind)];
    expect((await preview(product, { type: 'undo' }, targets)).items[0]?.message).toBe(
      'It has no earlier revision.',
    );
    await east.kubectl(['set', 'image', `${kind}/${kind}`, 'app=shop/app:bad']);
    await expect.poll(count).toBe(2);

    const checked = await preview(product, { type: 'undo' }, targets);
    expect(checked.items[0]?.changes).toEqual([
      ...changedByServer,
      {
        path: 'spec.template.spec.containers[name=app].image',
        before: 'shop/app:bad',
        after: 'shop/app:1',
      },
    ]);
    expect(outcomes(await run(product, { type: 'undo' }, checked))).toEqual(['done']);
    expect(outcomes(await run(product, { type: 'undo' }, checked))).toEqual(['unchanged']);
    expect(await read(`${kind}/${kind}`, '..image')).toBe('shop/app:1');
    await act(product, { type: 'restart', at: '2030-01-01T00:00:00Z' }, targets);
    expect(await read(`${kind}/${kind}`, '.spec.template')).toContain('restartedAt":"2030');
    if (kind === 'daemonsets') return;
    await act(product, { type: 'scale', replicas: 0 }, targets);
    expect(await read(`${kind}/${kind}`, '.spec.replicas')).toBe('0');
  });
}

test('a custom resource without a count is scaled, and its own autoscaler is named', async () => {
  const pool = { apiVersion: 'example.com/v1', kind: 'Pool' };
  const action = { type: 'scale', replicas: 1 };
  await east.create(POOLS, { ...pool, metadata: { name: 'bare' } });
  for (const apiVersion of ['example.com/v1', 'other.io/v1']) {
    await east.create('/apis/autoscaling/v2/namespaces/default/horizontalpodautoscalers', {
      metadata: { name: apiVersion.split('.')[0] },
      spec: { maxReplicas: 3, scaleTargetRef: { apiVersion, kind: 'Pool', name: 'bare' } },
    });
  }
  const checked = await preview(product, action, [target('pools', 'bare')]);
  expect(checked.items).toMatchObject([
    {
      changes: [{ path: 'spec.replicas', before: null, after: '1' }],
      warnings: [{ owner: { name: 'example' } }],
    },
  ]);
  await run(product, action, checked);
  expect(await read('pool/bare', '.spec.size')).toBe('1');

  await expect(preview(product, action, [target('widgets', 'big')])).rejects.toThrow(
    'is not for widgets.example.com',
  );
});

test('a node is cordoned and labelled, and a budget that blocks an eviction is named', async () => {
  await east.create('/api/v1/nodes', { metadata: { name: 'n1' } });
  const node = [target('nodes', 'n1')];
  expect(
    (await preview(product, { type: 'label', labels: { a: null } }, node)).items[0]?.state,
  ).toBe('unchanged');
  await act(product, { type: 'cordon' }, node);
  await act(product, { type: 'label', labels: { drain: 'soon' } }, node);
  expect([
    await read('no/n1', '.spec.unschedulable'),
    await read('no/n1', '.metadata.labels.drain'),
  ]).toEqual(['true', 'soon']);
  await act(product, { type: 'uncordon' }, node);
  expect(await read('no/n1', '.spec.unschedulable')).toBe('');

  for (const name of ['guarded', 'free', 'doomed']) await east.kubectl(['run', name, '--image=a']);
  await east.request('PATCH', `${CORE}/pods/guarded/status`, { status: { phase: 'Running' } });
  await east.kubectl(['create', 'pdb', 'keep-one', '--selector=run=guarded', '--min-available=1']);
  const { items } = await preview(product, { type: 'evict' }, [target('po', 'guarded')]);
  expect(items).toMatchObject([{ state: 'failed', message: expect.stringContaining('keep-one') }]);
  for (const [type, name] of [
    ['evict', 'free'],
    ['delete', 'doomed'],
  ]) {
    const status = async () => (await east.request('GET', `${CORE}/pods/${name}`)).status;
    const checked = await preview(product, { type }, [target('po', name)]);
    expect(await status()).toBe(200);
    await run(product, { type }, checked);
    expect(await status()).toBe(404);
  }
});
