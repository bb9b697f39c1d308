import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Locator, Page } from '@playwright/test';
import { act, post, preview, run } from '@/e2e/support/product/actions';
import { crd } from '@/e2e/support/objects';
import { type Product, startProduct } from '@/e2e/support/product/product';
import { type RealFleet, startRealFleet } from '@/e2e/support/servers/real-fleet';
import type { AuditLog } from '@/lib/api/audit';
import { type KubeObject, LAST_APPLIED } from '@/lib/kube/object';
import {
  button,
  drawer,
  expect,
  expectAccessible,
  rows,
  test,
} from '@/e2e/browser/support/fixtures';
import { linkTo } from '@/e2e/browser/support/site';

const CLUSTERS = ['east', 'prod-west'];
const APPS = '/apis/apps/v1/namespaces/default';
const CORE = '/api/v1/namespaces/default';
const WIDGETS = '/apis/example.com/v1/namespaces/default/widgets';
const POOLS = '/apis/example.com/v1/namespaces/default/pools';
const APPLICATIONS = '/apis/argoproj.io/v1/namespaces/default/applications';

let fleet: RealFleet;
let product: Product;
let dataDir: string;

const east = () => fleet.cluster('east');
const target = (kind: string, name: string, cluster = 'east') => ({
  cluster,
  kind,
  namespace: 'default',
  name,
});
const read = (what: string, path: string, cluster = 'east') =>
  fleet.cluster(cluster).kubectl(['get', what, '-o', `jsonpath={${path}}`]);
const dialog = (page: Page): Locator => page.getByRole('dialog');
const outcomes = (results: { outcome: string }[]) => results.map(({ outcome }) => outcome);

function workload(name: string, metadata: object = {}, pod: object = {}): object {
  const labels = { app: name };
  const spec = { containers: [{ name: 'app', image: 'shop/app:1' }], ...pod };
  return {
    metadata: { name, ...metadata },
    spec: {
      replicas: 2,
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec },
    },
  };
}

async function openEditor(page: Page, kind: string, name: string): Promise<Locator> {
  const object = `object-cluster=east&object-namespace=default&object=${name}&tab=yaml`;
  await page.goto(linkTo(product, `/resources/${kind}?${object}`));
  await button(drawer(page), 'Edit').click();
  const editor = dialog(page).getByRole('textbox', { name: 'Draft' });
  await expect(editor).toContainText(name);
  return editor;
}

async function retype(editor: Locator, change: (text: string) => string): Promise<void> {
  const lines = await editor.locator('.cm-line').allTextContents();
  await editor.press('ControlOrMeta+a');
  await editor.page().keyboard.insertText(change(lines.join('\n')));
}

async function save(page: Page): Promise<void> {
  await button(dialog(page), 'Save 1 object').click();
  await expect(dialog(page)).toContainText('Result: 1 done.');
}

test.use({ viewport: { width: 1440, height: 1200 } });

test.beforeAll(async () => {
  fleet = await startRealFleet({ clusters: CLUSTERS });
  const definitions = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
  await east().create(
    definitions,
    crd({ group: 'example.com', plural: 'widgets', kind: 'Widget' }),
  );
  await east().create(
    definitions,
    crd({ group: 'argoproj.io', plural: 'applications', kind: 'Application' }),
  );
  const pools = crd({ group: 'example.com', plural: 'pools', kind: 'Pool' });
  await fleet.cluster('prod-west').create(definitions, pools);
  const scale = { specReplicasPath: '.spec.size', statusReplicasPath: '.status.size' };
  pools.spec.versions[0].subresources = { scale };
  await east().create(definitions, pools);
  await fleet.startControllers(east(), ['deployment', 'statefulset', 'daemonset']);
  for (const name of CLUSTERS) {
    await fleet.cluster(name).kubectl(['wait', '--for=condition=Established', 'crd', '--all']);
  }
  dataDir = mkdtempSync(join(tmpdir(), 'fleetglass-writes-'));
  const args = ['--kubeconfig', fleet.kubeconfig, '--data-dir', dataDir, '--log-level', 'info'];
  product = await startProduct({ args });
  await product.get('/api/rows', { kind: 'pods', wait: 30 });
});

test.afterAll(async () => {
  await product?.stop();
  await fleet?.stop();
  rmSync(dataDir, { recursive: true, force: true });
});

test('an urgent fix reaches many clusters after a dry run, warnings and a confirmation', async ({
  page,
}) => {
  const annotations = { 'argocd.argoproj.io/tracking-id': 'shop:apps/Deployment:default/cart' };
  await east().create(APPLICATIONS, {
    apiVersion: 'argoproj.io/v1',
    kind: 'Application',
    metadata: { name: 'shop' },
  });
  // A dry run waits only so long for an owner's kind to be listed.
  await expect
    .poll(() => product.get('/api/rows', { kind: 'applications.argoproj.io' }).catch(String))
    .toMatchObject({ total: 1 });
  for (const name of CLUSTERS) {
    await fleet.cluster(name).create(`${APPS}/deployments`, workload('cart', { annotations }));
  }
  await east().kubectl(['autoscale', 'deployment/cart', '--min=2', '--max=4']);
  const replicas = () =>
    Promise.all(CLUSTERS.map((name) => read('deploy/cart', '.spec.replicas', name)));

  await page.goto(linkTo(product, '/resources/deployments.apps?q=cart'));
  await expect(rows(page)).toHaveCount(2);
  await page.getByRole('checkbox', { name: 'Select all rows' }).click();
  await expect(page.getByText('2 selected in 2 clusters')).toBeVisible();
  await button(page, 'Scale').click();
  await expect(dialog(page).getByRole('listitem')).toHaveText([/default\/cart/, /default\/cart/]);
  await page.keyboard.type('6\n');

  const inWest = dialog(page).getByRole('region', { name: 'prod-west' });
  await expect(inWest).toContainText(
    /protected.*spec\.replicas− 2\+ 6.*Argo CD's application shop/,
  );
  await expect(inWest.getByRole('link', { name: 'Open shop' })).toHaveAttribute(
    'href',
    /applications\.argoproj\.io.*object-cluster=east/,
  );
  await expect(dialog(page).getByRole('region', { name: 'east' })).toContainText(
    'The autoscaler cart sets its replicas (2 to 4)',
  );
  await expect(button(page, 'Scale 2 objects')).toBeDisabled();
  await expectAccessible(page);
  expect(await replicas()).toEqual(['2', '2']);

  await page.keyboard.type('2 clusters\n');
  await expect(dialog(page)).toContainText('Result: 2 done.');
  expect(await replicas()).toEqual(['6', '6']);
  await button(page, 'Done').click();
  await page.getByRole('link', { name: 'Audit log' }).click();
  await expect(page.getByRole('row', { name: /scale/ })).toHaveText([
    /operator.*prod-west.*default\/cart.*from 2 to 6.*Done/,
    /operator.*east.*default\/cart.*from 2 to 6.*Done/,
  ]);
  await expectAccessible(page);
});

test('invalid YAML names its line and keeps the draft, and lookalike strings stay strings', async ({
  page,
}) => {
  const data = { a: 'on', b: 'yes', c: 'y', d: '0644' };
  await east().create(`${CORE}/configmaps`, { metadata: { name: 'flags' }, data });
  const editor = await openEditor(page, 'configmaps', 'flags');
  await expect(editor).toContainText('a: "on"');
  await retype(editor, (text) => `${text.trimEnd()}\n  e: "open`);
  await button(page, 'Dry run').click();
  await expect(dialog(page).getByRole('alert')).toContainText('line 11 is not valid YAML');
  await page.keyboard.press('Escape');
  await button(page, 'Keep it').click();
  await retype(editor, (text) => `${text}"`);
  await button(page, 'Dry run').click();
  await save(page);
  expect(JSON.parse(await read('cm/flags', '.data'))).toEqual({ ...data, e: 'open' });
});

test('an edit keeps every digit, survives a new status, and conflicts only in its own field', async ({
  page,
}) => {
  const metadata = '{"name":"big","labels":{"tier":"tin"}}';
  await east().create(
    WIDGETS,
    `{"apiVersion":"example.com/v1","kind":"Widget","metadata":${metadata},"spec":{"ids":[9007199254740993,1]}}`,
  );
  const editor = await openEditor(page, 'widgets.example.com', 'big');
  await retype(editor, (text) => text.replace('tin', 'gold').replace('- 1', '- 9007199254740995'));
  await east().request('PATCH', `${WIDGETS}/big`, { status: { phase: 'Busy' }, spec: { size: 2 } });
  await button(page, 'Dry run').click();
  await expect(dialog(page)).toContainText(/tier− tin\+ gold.*ids\[1\]− 1\+ 9007199254740995/);

  await east().kubectl(['label', 'widget/big', 'tier=lead', '--overwrite']);
  await button(page, 'Back').click();
  await button(page, 'Dry run').click();
  await expect(dialog(page)).toContainText(/edited in metadata\.labels\.tier\.\s*Conflict/);
  await button(page, 'Use my values').click();
  await save(page);
  const { text } = await east().request('GET', `${WIDGETS}/big`);
  expect(text).toContain('"spec":{"ids":[9007199254740993,9007199254740995],"size":2}');
  expect(text).toContain('"tier":"gold"');
});

test('a draft with a BOM and CRLF is read as kubectl reads it, and the cluster checks it', async () => {
  const volumes = [{ name: 'keys', secret: { secretName: 'keys', defaultMode: 256 } }];
  await east().create(`${APPS}/deployments`, workload('modes', {}, { volumes }));
  const base = await east().kubectl(['get', 'deploy/modes', '-o', 'yaml']);
  const edit = (from: string, to: string) =>
    ({
      type: 'edit',
      base,
      draft: `\ufeff${base.replace(from, to).replaceAll('\n', '\r\n')}`,
    }) as const;
  const targets = [target('deploy', 'modes')];

  const { items } = await preview(product, edit('replicas: 2', 'replicsa: 2'), targets);
  expect(items[0]?.message).toMatch(/^.{0,80}unknown field "spec.replicsa"/);
  for (const [from, to, cause] of [
    ['  replicas: 2', '  replicas: two', 'spec.replicas takes int32'],
    ['Mode: 256', 'Mode: all', 'spec.template.spec.volumes.secret.defaultMode takes int32'],
  ] as const) {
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
  const create = () => east().create(`${APPS}/deployments`, workload('twin'));
  await create();
  const base = await east().kubectl(['get', 'deploy/twin', '-o', 'yaml']);
  const action = { type: 'edit', base, draft: base.replace('app:1', 'app:2') } as const;
  const checked = await preview(product, action, [target('deploy', 'twin')]);
  await east().request('DELETE', `${APPS}/deployments/twin`);
  await create();
  expect(await run(product, action, checked)).toMatchObject([
    { outcome: 'failed', message: expect.stringContaining('A new object has its name') },
  ]);
  expect(outcomes(await run(product, { type: 'delete' }, checked))).toEqual(['unchanged']);
  expect(await read('deploy/twin', '..image')).toBe('shop/app:1');
});

/** An edit of the object as the editor would show it now. */
async function editOf(kind: string, name: string, change: (draft: KubeObject) => unknown) {
  const { object } = await product.get<{ object: KubeObject }>('/api/object', target(kind, name));
  const draft = structuredClone(object);
  change(draft);
  return { type: 'edit', base: JSON.stringify(object), draft: JSON.stringify(draft) } as const;
}

test('a conflict is overruled for the value that was reviewed, and not for a later one', async () => {
  await east().create(`${APPS}/deployments`, workload('raced'));
  const scale = (replicas: number) =>
    east().request('PATCH', `${APPS}/deployments/raced`, { spec: { replicas } });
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
  await east().create(`${APPS}/deployments`, workload('surge'));
  const patch = (change: object) => east().request('PATCH', `${APPS}/deployments/surge`, change);
  const action = { type: 'scale', replicas: 1 } as const;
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
  await east().create(`${APPS}/deployments`, workload('front'));
  const containers = [{ name: 'api', image: 'shop/api:1' }];
  await east().create(`${APPS}/deployments`, workload('back', {}, { containers }));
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
  await east().kubectl(['run', 'tidy', '--image=a']);
  const edit = await editOf('pods', 'tidy', (draft) => {
    delete draft.status;
    delete draft.spec.dnsPolicy;
    draft.metadata.labels.tier = 'gold';
  });
  await east().request('PATCH', `${CORE}/pods/tidy/status`, { status: { phase: 'Running' } });
  expect(outcomes(await act(product, edit, [target('pods', 'tidy')]))).toEqual(['done']);
  const { items } = await product.get<AuditLog>('/api/audit', { text: 'default/tidy' });
  expect(items.map(({ detail }) => detail)).toEqual(['Changes metadata.labels.tier.']);
});

test("an edit keeps a Secret's hidden values unless it says otherwise", async () => {
  const metadata = { name: 'keys', annotations: { team: 'shop' } };
  const stringData = { user: 'ann', old: 'kept', spare: 'gone' };
  const manifest = { apiVersion: 'v1', kind: 'Secret', metadata, stringData };
  await east().kubectl(['apply', '-f', '-'], JSON.stringify(manifest));
  const edit = await editOf('secrets', 'keys', (draft) => {
    delete draft.metadata.annotations;
    draft.data = { user: '', renamed: '', spare: '(empty)' };
    draft.stringData = { user: '' };
  });
  const checked = await preview(product, edit, [target('secrets', 'keys')]);
  expect(checked.items[0]?.message).toContain('Moves the value of data.old to data.renamed.');
  expect(outcomes(await run(product, edit, checked))).toEqual(['done']);
  const { json } = await east().request('GET', `${CORE}/secrets/keys`);
  expect(json.data).toEqual({ user: btoa('ann'), renamed: btoa('kept'), spare: '' });
  expect(Object.keys(json.metadata.annotations)).toEqual([LAST_APPLIED]);

  // In a bulk edit, the same rename can meet a Secret that lacks the old key, or has the new one too.
  const renaming = await editOf('secrets', 'keys', (draft) => {
    draft.data = { login: '', renamed: '', spare: '' };
  });
  for (const [name, data] of [
    ['neither', { other: 'eA==' }],
    ['both', { user: 'eA==', login: 'eQ==' }],
  ] as const) {
    await east().create(`${CORE}/secrets`, { metadata: { name }, data });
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
  await east().create(WIDGETS, { ...header, spec: { manifests } });
  const edit = await editOf('widgets', 'carrier', ({ spec }) => {
    spec.manifests[1].tries = 2;
    spec.manifests.reverse();
  });
  const checked = await preview(product, edit, [target('widgets', 'carrier')]);
  expect(JSON.stringify([edit, checked])).not.toContain(btoa('hunter3'));
  expect(outcomes(await run(product, edit, checked))).toEqual(['done']);

  const { json } = await east().request('GET', `${WIDGETS}/carrier`);
  expect(json.spec.manifests).toEqual([{ kind: 'Job', tries: 2 }, manifests[0]]);

  // A list from the cluster's own version passes through, and is never parsed.
  await product.get(`/k8s/clusters/east${WIDGETS}`, {
    resourceVersion: json.metadata.resourceVersion,
  });
  const { items } = await product.get<AuditLog>('/api/audit', { text: 'Widget', type: 'reveal' });
  expect(items).toMatchObject([{ via: 'k8s', name: '' }]);
});

test('a deletion that a finalizer holds is reported as Terminating', async () => {
  const metadata = { name: 'held', finalizers: ['example.com/backup'] };
  await east().create(`${CORE}/configmaps`, { metadata });
  const [result] = await act(product, { type: 'delete' }, [target('cm', 'held')]);
  expect(result?.message).toBe('It stays Terminating, held by the finalizer example.com/backup.');
});

test("a dry run shows the cluster's warnings", async () => {
  const labels = { 'pod-security.kubernetes.io/warn': 'restricted' };
  await east().create('/api/v1/namespaces', { metadata: { name: 'strict', labels } });
  await east().create('/apis/apps/v1/namespaces/strict/deployments', workload('lax'));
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
    (await east().kubectl(['rollout', 'history', 'deploy/noted'])).match(/^\d+ +\w+/gm)?.join();
  await east().create(
    `${APPS}/deployments`,
    workload('noted', { annotations: { [CAUSE]: 'good' } }),
  );
  await expect.poll(causes).toMatch(/^1 +good$/);
  await east().request('PATCH', `${APPS}/deployments/noted`, {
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
] as const) {
  test(`a rollout of ${kind} is undone once, however often it is tried`, async () => {
    const count = async () =>
      (await east().kubectl(['get', revisions, '-l', `app=${kind}`, '-o', 'name'])).split('/')
        .length - 1;
    await east().create(`${APPS}/${kind}`, workload(kind));
    await expect.poll(count).toBe(1);
    const targets = [target(kind, kind)];
    expect((await preview(product, { type: 'undo' }, targets)).items[0]?.message).toBe(
      'It has no earlier revision.',
    );
    await east().kubectl(['set', 'image', `${kind}/${kind}`, 'app=shop/app:bad']);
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

test('an undo goes further back when the revision before is bad too', async ({ page }) => {
  const revision = () =>
    read('deploy/till', '.metadata.annotations.deployment\\.kubernetes\\.io/revision');
  await east().create(`${APPS}/deployments`, workload('till'));
  await expect.poll(revision).toBe('1');
  await east().kubectl(['set', 'image', 'deploy/till', 'app=shop/app:bad']);
  await expect.poll(revision).toBe('2');
  await east().kubectl(['rollout', 'restart', 'deploy/till']);
  await expect.poll(revision).toBe('3');

  await page.goto(linkTo(product, '/resources/deployments.apps?q=till'));
  await rows(page, 'till').click();
  await button(page, 'Actions').click();
  await page.getByRole('menuitem', { name: 'Undo rollout' }).click();
  await expect(dialog(page)).toContainText('It goes back to revision 2.');
  await button(page, 'Choose a revision').click();
  const choices = page.getByRole('menuitemradio');
  await expect(choices).toHaveText([
    /^Revision 2 .* ago shop\/app:bad$/,
    /^Revision 1 .* shop\/app:1$/,
  ]);
  await choices.last().click();
  await expect(dialog(page)).toContainText(/revision 1\..*− shop\/app:bad\+ shop\/app:1/);
  await expect(button(page, 'Choose a revision')).toBeFocused();
  await button(page, 'Roll back 1 object').click();
  await expect(dialog(page)).toContainText('Result: 1 done.');
  expect(await read('deploy/till', '..image')).toBe('shop/app:1');
});

test('a custom resource is scaled where its cluster serves the subresource', async ({ page }) => {
  const pool = { apiVersion: 'example.com/v1', kind: 'Pool', metadata: { name: 'workers' } };
  for (const name of CLUSTERS)
    await fleet.cluster(name).create(POOLS, { ...pool, spec: { size: 2 } });

  await page.goto(linkTo(product, '/resources/pools.example.com'));
  await expect(rows(page)).toHaveCount(2);
  await page.getByRole('checkbox', { name: 'Select all rows' }).click();
  await button(page, 'Scale').click();
  await dialog(page).getByLabel('Replicas').fill('0');
  await button(page, 'Dry run').click();
  await expect(dialog(page).getByRole('listitem')).toHaveText([
    /Replicas go from 2 to 0/,
    /no scale subresource in this cluster/,
  ]);
  await button(page, 'Scale 1 of 2 objects').click();
  await expect(dialog(page)).toContainText('1 done');
  const sizes = CLUSTERS.map((name) => read('pool/workers', '.spec.size', name));
  expect(await Promise.all(sizes)).toEqual(['0', '2']);

  const action = { type: 'scale', replicas: 1 };
  await east().create(POOLS, { ...pool, metadata: { name: 'bare' } });
  for (const apiVersion of ['example.com/v1', 'other.io/v1']) {
    await east().create('/apis/autoscaling/v2/namespaces/default/horizontalpodautoscalers', {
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
  await east().create('/api/v1/nodes', { metadata: { name: 'n1' } });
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

  for (const name of ['guarded', 'free', 'doomed'])
    await east().kubectl(['run', name, '--image=a']);
  await east().request('PATCH', `${CORE}/pods/guarded/status`, { status: { phase: 'Running' } });
  await east().kubectl([
    'create',
    'pdb',
    'keep-one',
    '--selector=run=guarded',
    '--min-available=1',
  ]);
  const { items } = await preview(product, { type: 'evict' }, [target('po', 'guarded')]);
  expect(items).toMatchObject([{ state: 'failed', message: expect.stringContaining('keep-one') }]);
  for (const [type, name] of [
    ['evict', 'free'],
    ['delete', 'doomed'],
  ] as const) {
    const status = async () => (await east().request('GET', `${CORE}/pods/${name}`)).status;
    const checked = await preview(product, { type }, [target('po', name)]);
    expect(await status()).toBe(200);
    await run(product, { type }, checked);
    expect(await status()).toBe(404);
  }
});

test("a Secret's values are shown on request alone, and are kept nowhere", async ({ page }) => {
  const values = ['first-hunter2', 'second-hunter2', 'third-hunter2'] as const;
  const stringData = { password: values[0], token: values[1] };
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'login' }, stringData };
  await east().kubectl(['apply', '-f', '-'], JSON.stringify(secret));
  const answers: Promise<string>[] = [];
  page.on('response', (response) => {
    if (/\/api\/(object|actions)/.test(response.url()))
      answers.push(response.text().catch(() => ''));
  });

  const editor = await openEditor(page, 'secrets', 'login');
  await retype(editor, (text) => `${text}\nstringDaat:\n  token: ${values[2]}`);
  await button(page, 'Dry run').click();
  await expect(dialog(page)).toContainText('Dry run: 1 failed.');
  await button(page, 'Back').click();
  await retype(editor, (text) => text.replace('Daat', 'Data'));
  await button(page, 'Dry run').click();
  await expect(dialog(page).getByRole('definition')).toHaveText(['− (hidden)+ (hidden)']);
  await save(page);
  await button(page, 'Done').click();
  // A value is forgotten when a newer version of its Secret arrives.
  const { metadata } = (await east().request('GET', `${CORE}/secrets/login`)).json;
  await expect(drawer(page)).toContainText(`resourceVersion: "${metadata.resourceVersion}"`);
  await expect(drawer(page)).not.toContainText('hunter2');
  await button(page, 'Reveal password').click();
  await expect(drawer(page)).toContainText(values[0]);
  const revealed = await post(product, '/api/secrets/reveal', {
    ...target('secrets', 'login'),
    key: 'token',
  });
  expect(await revealed.json()).toEqual({ value: values[2], isBinary: false });
  await product.get(`/k8s/clusters/east${CORE}/secrets/login`);
  await product.get(`/k8s${CORE}/secrets`);

  const log = await product.get<AuditLog>('/api/audit', { text: 'secrets' });
  expect(
    log.items
      .filter(({ name }) => name !== 'keys')
      .map(({ via, action, name, outcome }) => `${via} ${action} ${name} ${outcome}`),
  ).toEqual([
    'k8s reveal  done',
    'k8s reveal login done',
    'api reveal login done',
    'api reveal login done',
    'api edit login done',
  ]);
  const cached = ['rows?kind=secrets', 'search?q=login', 'changes?kind=secrets', 'audit'];
  const kept = [
    product.output(),
    ...readdirSync(dataDir).map((file) => readFileSync(join(dataDir, file), 'latin1')),
    ...(await Promise.all(
      cached.map(async (path) => JSON.stringify(await product.get(`/api/${path}`))),
    )),
    ...(await Promise.all(answers)),
  ].join();
  for (const value of values) {
    expect([kept.includes(value), kept.includes(btoa(value))]).toEqual([false, false]);
  }
});

test('a bulk write with one cluster down says what happened to each object', async ({ page }) => {
  for (const cluster of CLUSTERS) {
    for (const name of ['bulk-a', 'bulk-b']) {
      await fleet.cluster(cluster).create(`${CORE}/configmaps`, { metadata: { name } });
    }
  }
  await page.goto(linkTo(product, '/resources/configmaps?q=bulk'));
  await expect(rows(page)).toHaveCount(4);
  for (const key of 'jxjjjX') await page.keyboard.press(key);
  await button(page, 'Label').click();
  await dialog(page).getByLabel('Labels').fill('fix=yes');
  await button(page, 'Dry run').click();
  await dialog(page).getByLabel('Type 2 clusters to confirm').fill('2 clusters');
  await fleet.cluster('prod-west').kill();
  await button(page, 'Label 4 objects').click();

  await expect(dialog(page).getByRole('listitem')).toHaveText([
    /bulk-a.*Done/,
    /bulk-b.*Done/,
    /bulk-a.*Failed/,
    /bulk-b.*stopped at bulk-a in prod-west.*Not tried/,
  ]);
  expect(await read('cm/bulk-b', '.metadata.labels.fix')).toBe('yes');
  await button(page, 'Retry 2 objects').click();
  await expect(dialog(page)).toContainText('Dry run: 2 done, 2 failed.');
});
