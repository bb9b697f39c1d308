import { readdirSync } from 'node:fs';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { preview } from '@/e2e/support/product/actions';
import { createCa } from '@/e2e/support/certificates';
import { runIn } from '@/e2e/support/product/interpret-command';
import { base64, contextOf, kubeconfigOf, scratchFolder } from '@/e2e/support/kubeconfigs';
import { simulate, testSignal } from '@/e2e/support/local-fleet';
import { freePort } from '@/e2e/support/ports';
import { startProduct } from '@/e2e/support/product/product';
import { startRealFleet } from '@/e2e/support/servers/real-fleet';
import { grant, may } from '@/e2e/support/product/team';
import { APPS } from '@/e2e/support/servers/workloads';

let fleet, east;
beforeAll(async () => {
  fleet = await startRealFleet({
    clusters: ['east'],
    users: ['ann', 'bo'],
    groups: { ann: ['shoppers'] },
  });
  east = fleet.cluster('east');
});
afterAll(() => fleet?.stop());

const as = (user, cluster = {}) => ({
  cluster: { server: east.url, 'certificate-authority-data': base64(east.ca), ...cluster },
  user,
});

async function doctor(contexts, ...flags) {
  const { folder, write } = scratchFolder(testSignal());
  const file = write('config', kubeconfigOf(contexts));
  const { code, out } = await runIn(folder, ['doctor', '--kubeconfig', file, ...flags]);
  expect(readdirSync(folder)).toEqual(['config']);
  const about = (name) => out.split('\n\n').find((one) => one.startsWith(`${name}: `));
  return { code, out, about };
}

test('each context that does not connect has its cause and its own advice', async () => {
  const token = east.token;
  const { code, out, about } = await doctor({
    good: as({ token }),
    expired: as({ token: 'no-longer' }),
    stopped: as({ token }, { server: `https://127.0.0.1:${await freePort()}` }),
    remade: as({ token }, { 'certificate-authority-data': base64((await createCa()).cert) }),
    renamed: as({ token }, { 'tls-server-name': 'other.example.com' }),
    plugin: as({
      exec: { apiVersion: 'client.authentication.k8s.io/v1beta1', command: 'no-such-login' },
    }),
    broken: { cluster: {} },
    nobody: as({}),
    plain: as({ token }, { server: east.url.replace('https:', 'http:') }),
  });
  expect(about('good')).toMatch(
    /good: ok[^]*yes, Kubernetes v1\.[^]*system:masters[^]*all the permissions/,
  );
  expect(about('expired')).toMatch(/failed[^]*HTTP 401[^]*token may have expired/);
  expect(about('stopped')).toMatch(/connection refused[^]*Nothing listens/);
  expect(about('remade')).toContain('"certificate-authority"');
  expect(about('renamed')).toContain('"tls-server-name"');
  expect(about('plugin')).toMatch(/no-such-login[^]*Install the plugin/);
  expect(about('nobody')).toMatch(/failed[^]*takes you for system:anonymous[^]*context's user/);
  expect(about('plain')).toContain('needs https://');
  expect(about('broken')).toMatch(/has no server[^]*Correct or remove it in .*config/);
  expect([code, out.trim().split('\n').at(-1)]).toEqual([1, '1 ok, 0 limited, 8 failed']);
});

test('missing permissions are named, and the commands that it prints grant them', async () => {
  const contexts = { mine: as({ token: east.tokenOf('ann') }) };
  const before = await doctor(contexts);
  expect(before.about('mine')).toMatch(/failed[^]*You are +ann, in .*shoppers[^]*--namespace/);

  await east.create('/api/v1/namespaces', { metadata: { name: 'shop' } });
  const rules = [may(['list', 'watch'], ['pods'])];
  await grant(east, { namespace: 'shop', subject: { kind: 'User', name: 'ann' }, rules });
  const limited = await doctor(contexts, '--namespace=shop');
  expect(limited.code).toBe(0);
  expect(limited.out).toContain('list pods across the cluster, though it is allowed in shop');
  expect(limited.out).toContain('get pods/log, so no logs are shown');
  expect(limited.out).toContain('create pods/exec, so no shell, command or file opens');
  expect((await doctor(contexts, '--read-only')).out).not.toMatch(/pods\/exec|patch/);

  const runCommands = async ({ out }) => {
    for (const [, command] of out.matchAll(/^ +kubectl (.*)$/gm))
      await east.kubectl(command.split(' '));
  };
  const grantAll = async (report) => {
    await runCommands(report);
    await expect.poll(async () => (await doctor(contexts)).about('mine')).toContain('mine: ok');
  };
  await runCommands(limited);
  const mayExecIn = (namespace) =>
    east
      .kubectl(`auth can-i create pods --subresource=exec --as=ann -n ${namespace}`.split(' '))
      .then(
        () => true,
        () => false,
      );
  await expect.poll(() => mayExecIn('shop')).toBe(true);
  expect(await mayExecIn('kube-system')).toBe(false);

  const reader = await doctor(contexts);
  expect(reader.out).toContain('For actions and shells in every namespace');
  await grantAll(reader);
  await expectAllWorks(contexts);

  const [, role] = /clusterrole (fleetglass-patch\S+)/.exec(reader.out);
  const fewer = [may(['patch'], ['nodes'])];
  await east.request('PATCH', `/apis/rbac.authorization.k8s.io/v1/clusterroles/${role}`, {
    rules: fewer,
  });
  await expect.poll(async () => (await doctor(contexts)).out).toContain('mine: limited');
  await grantAll(await doctor(contexts));
});

async function expectAllWorks(contexts) {
  const file = scratchFolder(testSignal()).write('config', kubeconfigOf(contexts));
  const product = await startProduct({ args: ['--kubeconfig', file] });
  onTestFinished(() => product.stop());
  await expect.poll(async () => (await product.get('/api/overview')).coverage.complete).toBe(true);
  const labels = { app: 'db' };
  const template = { metadata: { labels }, spec: { containers: [{ name: 'db', image: 'db' }] } };
  const spec = { selector: { matchLabels: labels }, template };
  await east.create(`${APPS}/statefulsets`, { metadata: { name: 'db' }, spec });
  const targets = [
    { cluster: 'mine', kind: 'statefulsets.apps', namespace: 'default', name: 'db' },
  ];
  const answers = [];
  for (const action of [{ type: 'scale', replicas: 7 }, { type: 'restart' }, { type: 'undo' }]) {
    answers.push((await preview(product, action, targets)).items[0].message);
  }
  expect(answers).toEqual([
    expect.stringContaining('to 7'),
    'Its pods would be replaced.',
    'It has no earlier revision.',
  ]);

  const jobSpec = { template: { spec: { ...template.spec, restartPolicy: 'Never' } } };
  await east.create('/apis/batch/v1/namespaces/default/cronjobs', {
    metadata: { name: 'db' },
    spec: { schedule: '0 3 * * *', jobTemplate: { spec: jobSpec } },
  });
  for (const type of ['trigger', 'suspend']) {
    const { items } = await preview(product, { type }, [{ ...targets[0], kind: 'cronjobs' }]);
    expect(items).toMatchObject([{ state: 'ready' }]);
  }
}

test('a hub must be a context, and serve the kinds that are kept there', async () => {
  const contexts = { mine: as({ token: east.token }) };
  expect(await doctor(contexts, '--hub=mien')).toMatchObject({ code: 1, out: '' });
  const { out } = await doctor(contexts, '--hub=mine');
  expect(out).toMatch(/mine: limited[^]*Unserved +resourceinterpretercustomizations/);
  await east.kubectl([
    'apply',
    '-f',
    'deploy/customization-crd.yaml',
    '-f',
    'deploy/registry-crd.yaml',
  ]);
  await expect.poll(async () => (await doctor(contexts, '--hub=mine')).out).toContain('mine: ok');
});

test("a team's server is checked for what serving users takes", async () => {
  const rules = [may(['list', 'watch'], ['*'])];
  await grant(east, { subject: { kind: 'User', name: 'bo' }, rules });
  const contexts = { mine: as({ token: east.tokenOf('bo') }) };
  const { code, out } = await doctor(contexts, '--auth=proxy');
  expect([code, out]).toEqual([
    1,
    expect.stringMatching(/subjectaccessreviews[^]*impersonate users, groups/),
  ]);
  expect(out).not.toContain('pods');
  expect(out).toMatch(/RBAC bindings.*EKS access policies and Azure RBAC/s);
});

test("a server's words cannot steer the terminal", async () => {
  const cluster = await simulate('odd');
  cluster.intercept(() => ({ status: 500, message: 'oops\u001b[2J\nodd: ok' }));
  const { out } = await doctor({ odd: contextOf(cluster) });
  expect(out).toContain('oops\ufffd[2J odd: ok');
});

test('without a kubeconfig it says so', async () => {
  const { code, out } = await runIn(scratchFolder(testSignal()).folder, ['doctor']);
  expect([code, out]).toEqual([1, expect.stringMatching(/^There is no context to check/)]);
});

test('it says that a store is not checked', async () => {
  const args = ['doctor', `--etcd=http://127.0.0.1:${await freePort()}`];
  const { out } = await runIn(scratchFolder(testSignal()).folder, args);
  expect(out).toMatch(/^--etcd is not checked/);
});
