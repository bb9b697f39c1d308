import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { base64, kubeconfigOf, scratchFolder } from '@/e2e/support/kubeconfigs';
import { freePort } from '@/e2e/support/ports';
import { post } from '@/e2e/support/product/actions';
import { kubeconfigFrom, kubectlWith } from '@/e2e/support/product/gateway';
import { planReplicas } from '@/e2e/support/product/replicas';
import { execIn, openSocket } from '@/e2e/support/product/sockets';
import { asUser, grant, may } from '@/e2e/support/product/team';
import { startKubelet } from '@/e2e/support/servers/kubelet';
import { startRealFleet } from '@/e2e/support/servers/real-fleet';
import { addRunningPod, isRunning, uniqueSleep } from '@/e2e/support/servers/running-pods';
import { deploy } from '@/e2e/support/servers/workloads';
import { auditOf, inPod, startOn } from './testbed';

/** With this, kubectl's WebSocket reaches the stand-in kubelet untranslated. */
const UNTRANSLATED = '--feature-gates=TranslateStreamCloseWebsocketRequests=false';
const READING = may(['get', 'list', 'watch'], ['pods', 'deployments']);
const STREAMS = ['pods/exec', 'pods/attach', 'pods/portforward'];

const lifetime = new AbortController();
const scratch = scratchFolder(lifetime.signal);
let fleet, east, kubelet, replicas;

beforeAll(async () => {
  fleet = await startRealFleet({
    clusters: ['east'],
    users: ['viewer', 'forwarder'],
    apiServerFlags: [UNTRANSLATED],
  });
  east = fleet.cluster('east');
  kubelet = await startKubelet(fleet, east);
  await addRunningPod(east, 'solo', { containers: [{ stdin: true }] });
  await allow('viewer', ['get']);
  const args = [
    '--auth=proxy',
    '--kubeconfig',
    fleet.kubeconfig,
    '--sign-out-url=https://proxy.example.test/out',
  ];
  replicas = await (await planReplicas(2, args, lifetime.signal)).startAll();
  for (const replica of replicas)
    await asUser(replica, 'viewer').get('/api/rows', { kind: 'pods', wait: 60 });
});

afterAll(async () => {
  lifetime.abort();
  kubelet?.stop();
  await fleet?.stop();
});

/** Returns the path of the binding that gives the verbs on the streaming subresources. */
async function allow(name, verbs) {
  const subject = { kind: 'User', name };
  await grant(east, { subject, rules: [READING] });
  return grant(east, { namespace: 'default', subject, rules: [may(verbs, STREAMS)] });
}

function ownKubeconfig(name) {
  const cluster = { server: east.url, 'certificate-authority-data': base64(east.ca) };
  return kubeconfigOf({ east: { cluster, user: { token: east.tokenOf(name) } } });
}

const as = (name, replica = 0) => asUser(replicas[replica], name);
const kubectlOf = async (user) => kubectlWith(await kubeconfigFrom(user), lifetime.signal);
const MAY_NOT = 'You may not create pods/exec in the namespace "default" of "east".';

test('get alone opens nothing, though this API server would let it', async () => {
  const own = ownKubeconfig('viewer');
  expect(
    await (
      await kubectlWith(own, lifetime.signal)
    )('--context=east exec solo -- echo let in'),
  ).toBe('let in\n');
  const operator = await startOn({ kubeconfig: scratch.write('viewer', own) });
  onTestFinished(() => operator.stop());

  const execs = kubelet.execs.length;
  for (const viewer of [as('viewer'), operator]) {
    const errorOf = async (more) =>
      (await openSocket(viewer, '/api/terminal', { ...inPod('solo'), ...more }).ended).error
        .message;
    expect(await errorOf()).toBe(MAY_NOT);
    expect(await errorOf({ mode: 'debug' })).toBe(MAY_NOT);
    expect(await errorOf({ mode: 'attach' })).toContain('may not create pods/attach');
    expect(await execIn(viewer, { command: ['id'], targets: [inPod('solo')] })).toMatchObject([
      { exitCode: null, error: MAY_NOT },
    ]);
    await expect(viewer.get('/api/files', inPod('solo'))).rejects.toThrow(
      'may not create pods/exec',
    );
    const kubectl = await kubectlOf(viewer);
    expect(await kubectl('exec solo -- id')).toContain('may not create pods/exec');
    expect(await kubectl('port-forward solo :80')).toContain('may not create pods/portforward');
    expect(
      await (await post(viewer, '/api/forwards', { ...inPod('solo'), port: 80 })).json(),
    ).toMatchObject({ error: { code: 'forbidden' } });
  }
  expect(kubelet.execs).toHaveLength(execs);
  expect(await auditOf(as('viewer'), 'shell')).toMatchObject(
    Array(2).fill({ user: 'viewer', outcome: 'failed', message: MAY_NOT }),
  );
});

test('a role with create alone is told that it needs get too, which shows that the cluster saw the user', async () => {
  await allow('creator', ['create']);
  const { error } = await openSocket(as('creator'), '/api/terminal', inPod('solo')).ended;
  expect(error.message).toMatch(
    /User "creator" cannot get resource "pods\/exec".*needs get as well as create/,
  );
});

test("a workload's pods are found in every shard, and only by those who may list them", async () => {
  await allow('dev', ['get', 'create']);
  const cart = await deploy(east, 'cart');
  for (const suffix of 'abcdefghij') await cart.addPod(suffix);
  const request = { command: ['true'], targets: [{ ...inPod('cart'), kind: 'deployments' }] };
  const exitCodes = async () =>
    (await execIn(as('dev', 1), request)).map(({ exitCode }) => exitCode);
  await expect.poll(exitCodes).toEqual(Array(10).fill(0));
  expect(await execIn(as('stranger'), request)).toMatchObject([
    { target: { name: 'cart' }, error: expect.stringContaining('pods are forbidden') },
  ]);
});

test('kubectl exec, attach and cp pass the gateway on loopback, and are audited', async () => {
  const kubectl = await kubectlOf(as('dev'));
  expect(await kubectl('exec -i solo -- tr a-z A-Z', 'hello')).toBe('HELLO');
  expect(
    await kubectl.start(['--context=fleetglass/east', 'exec', 'solo', '--', 'sh', '-c', 'exit 7'])
      .ended,
  ).toBe(7);
  expect(await kubectl('exec deploy/cart -- true')).toContain('choose one with --context');
  const attached = kubectl.start(['attach', '-i', 'solo'], 'echoed');
  await expect.poll(() => attached.out).toBe('echoed');

  const bytes = randomBytes(5_000_000);
  const inside = join(kubelet.folderOf('default/solo'), 'copied');
  expect(await kubectl(`cp ${scratch.write('sent', bytes)} solo:${inside}`)).toBe('');
  await kubectl(`cp solo:copied ${join(scratch.folder, 'back')}`);
  expect(readFileSync(join(scratch.folder, 'back')).equals(bytes)).toBe(true);
  expect(await auditOf(as('dev'), 'a-z')).toMatchObject([
    {
      via: 'k8s',
      user: 'dev',
      action: 'exec',
      name: 'solo',
      detail: 'In app: tr a-z A-Z',
      outcome: 'done',
    },
  ]);
});

test('a lost permission closes a terminal, a command and a kubectl exec, while a renewed sign-in keeps one open', async () => {
  const binding = await allow('leaver', ['get', 'create']);
  const [inShell, inCommand, inKubectl] = Array.from({ length: 3 }, uniqueSleep);
  // Its heartbeats are answered through the other replica.
  const staying = openSocket(
    { ...as('dev'), fetch: as('dev', 1).fetch },
    '/api/terminal',
    inPod('solo'),
  );
  await staying.opened;
  const silent = openSocket(as('dev'), '/api/terminal', inPod('solo'));
  silent.renews = false;
  const terminal = openSocket(as('leaver'), '/api/terminal', inPod('solo'));
  await terminal.send(`${inShell}\r`);
  const command = execIn(as('leaver'), {
    command: inCommand.split(' '),
    targets: [inPod('solo')],
    timeoutSeconds: 600,
  });
  const exec = (await kubectlOf(as('leaver'))).start([
    'exec',
    'solo',
    '--',
    ...inKubectl.split(' '),
  ]);
  await expect.poll(() => [inShell, inCommand, inKubectl].every(isRunning)).toBe(true);

  await east.request('DELETE', binding);
  expect((await terminal.ended).error.message).toBe(MAY_NOT);
  expect(await command).toMatchObject([
    { exitCode: null, error: `${MAY_NOT} It may still be running.`, mayBeRunning: true },
  ]);
  await exec.ended;
  await expect.poll(() => isRunning(inShell)).toBe(false);

  expect((await silent.ended).error.message).toBe('Your sign-in could not be confirmed.');
  await staying.send('echo still $((1 + 1))\r');
  await expect.poll(staying.output).toContain('still 2');
  await post(as('dev', 1), '/api/signout', {});
  expect((await staying.ended).error.message).toBe('You have signed out.');
});

test("an operator's forward ends with the permission, though its pod can then not be read either", async () => {
  const subject = { kind: 'User', name: 'forwarder' };
  const binding = await grant(east, { subject, rules: [READING, may(['get', 'create'], STREAMS)] });
  const operator = await startOn({ kubeconfig: scratch.write('own', ownKubeconfig('forwarder')) });
  onTestFinished(() => operator.stop());
  await post(operator, '/api/forwards', {
    ...inPod('solo'),
    port: 80,
    localPort: await freePort(),
  });
  const states = async () => (await operator.get('/api/forwards')).items.map(({ state }) => state);
  expect(await states()).toEqual(['ready']);
  await east.request('DELETE', binding);
  await expect.poll(states).toEqual(['ended']);
});

test("revoking a credential ends kubectl's exec, watch and followed log", async () => {
  await allow('holder', ['get', 'create']);
  await grant(east, {
    subject: { kind: 'User', name: 'holder' },
    rules: [may(['get'], ['pods/log'])],
  });
  const kubectl = await kubectlOf(as('holder'));
  const sleep = uniqueSleep();
  kubelet.write('default/solo/app', 'a line');
  const runs = [
    `exec solo -- ${sleep}`,
    'get pods --watch --output-watch-events',
    'logs --follow solo',
  ].map((command) => kubectl.start(command.split(' ')));
  await expect.poll(() => [isRunning(sleep), runs[2].out.includes('a line')]).toEqual([true, true]);
  await addRunningPod(east, 'watched');
  await expect.poll(() => runs[1].out).toContain('watched');
  const [{ id }] = (await as('holder').get('/api/credentials')).items;
  await as('holder').fetch(`/api/credentials?id=${id}`, { method: 'DELETE' });
  await Promise.all(runs.map(({ ended }) => ended));
  expect(await kubectl('exec solo -- true')).toContain('You must be logged in');
});
