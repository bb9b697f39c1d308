import { existsSync } from 'node:fs';
import http from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { post } from '@/e2e/support/product/actions';
import { openSocket } from '@/e2e/support/product/sockets';
import { NODE } from '@/e2e/support/servers/kubelet';
import {
  addRunningPod,
  isRunning,
  reportPod,
  runningStatus,
  uniqueSleep,
} from '@/e2e/support/servers/running-pods';
import { CORE, crashing, deploy } from '@/e2e/support/servers/workloads';
import { WINDOW_BYTES } from '@/lib/api/sockets';
import { auditOf, inPod, startOn, untilCached, useTestbed } from './testbed';

const bed = useTestbed();

function open(parameters, product = bed.product) {
  const terminal = openSocket(product, '/api/terminal', parameters);
  onTestFinished(() => terminal.socket.terminate());
  return terminal;
}

const errorOf = async (parameters, product = bed.product) =>
  (await open(parameters, product).ended).error;
const podAt = async (name) => (await bed.east.request('GET', `${CORE}/pods/${name}`)).json;

test('a shell opens in the default container, follows the size, and is audited without its text', async () => {
  const annotations = { 'kubectl.kubernetes.io/default-container': 'main' };
  await addRunningPod(bed.east, 'two', {
    metadata: { annotations },
    containers: [{ name: 'proxy' }, { name: 'main' }],
  });
  const terminal = open({ ...inPod('two'), columns: 100, rows: 30 });
  expect(await terminal.opened).toMatchObject({
    pod: 'two',
    container: 'main',
    containers: ['main', 'proxy'],
  });
  await terminal.send('echo "in $CONTAINER, $(stty size)" hunter$((1+1)) 日本🚀\r');
  await expect.poll(terminal.output).toContain('in main, 30 100 hunter2 日本🚀');
  // As it shows a prompt, readline writes back the size that it has just read, and could undo a resize.
  await terminal.send(
    'echo wait$((1+1)); until [ "$(stty size)" = "17 61" ]; do sleep 0.05; done; exit 5\r',
  );
  await expect.poll(terminal.output).toContain('wait2');
  terminal.socket.send(JSON.stringify({ type: 'resize', columns: 61, rows: 17 }));
  expect(await terminal.ended).toEqual({ type: 'end', exitCode: 5 });

  const entries = await auditOf(bed.product, 'two');
  expect(entries).toMatchObject([
    { user: 'operator', action: 'exec', detail: 'A shell in main.', outcome: 'done' },
  ]);
  expect(JSON.stringify(entries) + bed.product.output()).not.toContain('hunter');
});

test("a workload's shell opens in a pod whose container runs", async () => {
  const cart = await deploy(bed.east, 'cart');
  await cart.addPod('a', crashing(3));
  const target = { ...inPod('cart'), kind: 'deploy' };
  expect(await errorOf(target)).toMatchObject({
    code: 'not-found',
    message: 'cart has no running pod.',
  });
  await addRunningPod(bed.east, 'cart-5d9c-b', {
    metadata: {
      ...(await podAt('cart-5d9c-a')).metadata,
      name: 'cart-5d9c-b',
      resourceVersion: undefined,
    },
  });
  await untilCached(bed.product, 'workload:Deployment/cart', 1);
  expect(await open(target).opened).toMatchObject({ type: 'open', pod: 'cart-5d9c-b' });
  expect(await errorOf(inPod('cart-5d9c-a'))).toMatchObject({
    reason: 'NotRunning',
    message: 'The container app is not running: CrashLoopBackOff.',
  });
});

test.each([
  [{ name: 'nobody' }, 'not-found', 'pods "nobody" not found'],
  [{ name: 'a?b#c' }, 'not-found', 'pods "a?b#c" not found'],
  [{ container: 'other' }, 'not-found', 'no container "other". It has main, proxy.'],
  [{ uid: 'an-earlier-one' }, 'not-found', 'A new one has its name'],
  [{ cluster: 'eats' }, 'unknown-cluster', 'east'],
  [{ kind: 'configmaps' }, 'bad-request', 'not for configmaps'],
  [{ mode: 'root' }, 'bad-request', 'mode must be shell, attach or debug'],
])('a terminal with %j is refused with the cause', async (change, code, cause) => {
  expect(await errorOf({ ...inPod('two'), ...change })).toMatchObject({
    code,
    message: expect.stringContaining(cause),
  });
});

test('a pod that has no node gets neither a shell nor a debug container', async () => {
  const spec = { containers: [{ name: 'app', image: 'app' }] };
  await bed.east.create(`${CORE}/pods`, { metadata: { name: 'unscheduled' }, spec });
  for (const mode of ['shell', 'debug']) {
    expect(await errorOf({ ...inPod('unscheduled'), mode })).toEqual({
      code: 'conflict',
      message: 'The pod is not on a node yet, so it runs no container.',
    });
  }
  expect((await podAt('unscheduled')).spec.ephemeralContainers).toBeUndefined();
});

test('closing ends the shell and what ignores its hang-up, but not what nohup started', async () => {
  await addRunningPod(bed.east, 'closed');
  const [kept, background, stubborn] = Array.from({ length: 3 }, uniqueSleep);
  const terminal = open(inPod('closed'));
  await terminal.send(`nohup ${kept} & ${background} & sh -c 'trap "" HUP; ${stubborn}'\r`);
  await expect.poll(() => [kept, background, stubborn].map(isRunning)).toEqual([true, true, true]);
  terminal.socket.terminate();
  await expect.poll(() => [background, stubborn].map(isRunning)).toEqual([false, false]);
  expect(isRunning(kept)).toBe(true);
});

test('a lost connection says so, and ends the shell too', async () => {
  await addRunningPod(bed.east, 'lost');
  const sleep = uniqueSleep();
  const terminal = open(inPod('lost'));
  await terminal.send(`${sleep}\r`);
  await expect.poll(() => isRunning(sleep)).toBe(true);
  bed.kubelet.cut();
  expect((await terminal.ended).error).toMatchObject({ reason: 'ConnectionLost' });
  await expect.poll(() => isRunning(sleep)).toBe(false);
});

test("a proxy's notice on standard error is shown, and a hang-up script that is cut off counts as a lost connection", async () => {
  await addRunningPod(bed.east, 'proxied');
  const terminal = open(inPod('proxied'));
  await terminal.opened;
  const [hangUp, shell] = bed.kubelet.execs.filter(({ pod }) => pod.endsWith('proxied'));
  await shell.channels.send(2, 'This is recorded.');
  await expect.poll(terminal.output).toContain('This is recorded.');
  hangUp.channels.close();
  expect((await terminal.ended).error).toMatchObject({ reason: 'ConnectionLost' });
});

test('a client that reads nothing stops the process, and then gets all of its output', async () => {
  await addRunningPod(bed.east, 'flood');
  const finished = join(bed.kubelet.folderOf('default/flood'), 'finished');
  const size = 60_000_000;
  const terminal = open(inPod('flood'));
  terminal.reads = false;
  await terminal.send(`head -c ${size} /dev/zero; touch finished; exit\r`);
  await expect.poll(() => terminal.received).toBeGreaterThanOrEqual(WINDOW_BYTES);
  // Another terminal carries as much in the meantime.
  const other = open(inPod('flood'));
  await other.send(`head -c ${size} /dev/zero; exit\r`);
  await other.ended;
  expect(terminal.received).toBeLessThan(2 * WINDOW_BYTES);
  expect(existsSync(finished)).toBe(false);
  terminal.reads = true;
  terminal.acknowledge();
  expect(await terminal.ended).toEqual({ type: 'end', exitCode: 0 });
  expect(terminal.received).toBeGreaterThan(size);
});

test('attach sends input only to a container that takes it', async () => {
  await addRunningPod(bed.east, 'attached', {
    containers: [{ stdin: true, tty: true }, { name: 'quiet' }],
  });
  const terminal = open({ ...inPod('attached'), mode: 'attach' });
  await terminal.send('ping');
  await expect.poll(terminal.output).toBe('ping');
  const quiet = open({ ...inPod('attached'), mode: 'attach', container: 'quiet' });
  expect(await quiet.opened).toMatchObject({ type: 'open', takesInput: false, hasTty: false });
  expect(bed.kubelet.execs.filter(({ pod }) => pod.endsWith('attached'))).toEqual([]);
});

test('an image without a shell says so, and a debug container passes Pod Security as its target does', async () => {
  const securityContext = {
    runAsNonRoot: true,
    readOnlyRootFilesystem: true,
    allowPrivilegeEscalation: false,
    capabilities: { drop: ['ALL'] },
    seccompProfile: { type: 'RuntimeDefault' },
  };
  await addRunningPod(bed.east, 'bare', { containers: [{ securityContext }] });
  bed.kubelet.withoutShell('default/bare/app');
  expect(await errorOf(inPod('bare'))).toMatchObject({ reason: 'NoShell' });

  const enforce = (level) =>
    bed.east.request('PATCH', CORE, {
      metadata: { labels: { 'pod-security.kubernetes.io/enforce': level } },
    });
  await enforce('restricted');
  onTestFinished(() => enforce(null));
  const node = { cluster: 'east', kind: 'nodes', name: NODE };
  const tryPrivileged = () =>
    bed.east.request('POST', `${CORE}/pods?dryRun=All`, {
      metadata: { name: 'probe' },
      spec: { containers: [{ name: 'a', image: 'a' }] },
    });
  await expect.poll(async () => (await tryPrivileged()).status).toBe(403);
  expect((await errorOf(node)).message).toMatch(/privileged/);

  const terminal = open({ ...inPod('bare'), mode: 'debug', image: 'tools:2' });
  await expect.poll(async () => (await podAt('bare')).spec.ephemeralContainers).toHaveLength(1);
  const [added] = (await podAt('bare')).spec.ephemeralContainers;
  expect(added).toMatchObject({
    image: 'tools:2',
    targetContainerName: 'app',
    securityContext: { runAsUser: 65532 },
  });
  await reportPod(bed.east, 'bare', { ephemeralContainerStatuses: [runningStatus(added.name)] });
  await terminal.send('echo "in $CONTAINER."\r');
  await expect.poll(terminal.output).toContain(`in ${added.name}.`);
});

test("a node shell's pod has a deadline, and is deleted however the shell ends", async () => {
  const product = await startOn(bed.fleet, '--debug-image', 'tools:3');
  onTestFinished(() => product.stop());
  const shellPods = async () => {
    const { json } = await bed.east.request(
      'GET',
      `${CORE}/pods?labelSelector=app.kubernetes.io/name=node-shell`,
    );
    return json.items.filter(({ metadata }) => !metadata.deletionTimestamp);
  };
  async function begin() {
    const terminal = open({ cluster: 'east', kind: 'nodes', name: NODE }, product);
    await expect.poll(shellPods).toHaveLength(1);
    return { terminal, pod: (await shellPods())[0] };
  }

  const failing = await begin();
  expect(failing.pod.spec).toMatchObject({
    nodeName: NODE,
    hostPID: true,
    activeDeadlineSeconds: 28800,
    containers: [{ image: 'tools:3' }],
  });
  const state = { waiting: { reason: 'ErrImagePull', message: 'no such tag' } };
  await reportPod(bed.east, failing.pod.metadata.name, {
    containerStatuses: [{ ...runningStatus('shell'), ready: false, state }],
  });
  expect((await failing.terminal.ended).error.message).toContain(
    'did not start: ErrImagePull: no such tag',
  );
  await expect.poll(shellPods).toEqual([]);

  (await begin()).terminal.socket.terminate();
  await expect.poll(shellPods).toEqual([]);

  const { terminal, pod } = await begin();
  await reportPod(bed.east, pod.metadata.name, {
    phase: 'Running',
    containerStatuses: [runningStatus('shell')],
  });
  expect(await terminal.opened).toMatchObject({ type: 'open' });
  // A hang-up that is never answered must not keep the pod past a shutdown.
  const hangUp = bed.kubelet.execs.find((one) => one.pod.endsWith(pod.metadata.name));
  Object.assign(hangUp.channels, { send: async () => undefined, close: () => undefined });
  expect(await product.stop('SIGINT')).toBe(0);
  expect((await terminal.ended).error.message).toBe('Fleetglass has been stopped.');
  expect(await shellPods()).toEqual([]);
});

test('a page of another origin, or one without credentials, gets no WebSocket', async () => {
  const attempt = (headers) =>
    openSocket(bed.product, '/api/terminal', inPod('two'), headers).ended;
  await expect(attempt({ origin: 'http://localhost:1' })).rejects.toThrow('403');
  await expect(attempt({ origin: 'null' })).rejects.toThrow('403');
  await expect(attempt({ authorization: 'Bearer wrong' })).rejects.toThrow('401');
});

test('a request that offers an upgrade to HTTP/2 is answered as any other', async () => {
  const headers = { ...bed.product.headers, connection: 'Upgrade', upgrade: 'h2c' };
  const status = await new Promise((resolve, reject) =>
    http
      .request(`${bed.product.url}/api/exec/preview`, { method: 'POST', headers }, (response) =>
        resolve(response.resume().statusCode),
      )
      .on('error', reject)
      .end(JSON.stringify({ targets: [inPod('two')] })),
  );
  expect(status).toBe(200);
});

test('the 33rd terminal is refused, and signing out closes the others', async () => {
  await post(bed.product, '/api/signout', {});
  const attach = () => open({ ...inPod('attached'), mode: 'attach' });
  const terminals = [];
  // The shells of earlier tests keep their places until they have been ended.
  while (terminals.length < 32) {
    await expect
      .poll(async () => {
        const terminal = attach();
        return (await terminal.opened).type === 'open' && terminals.push(terminal);
      })
      .toBeTruthy();
  }
  expect((await attach().ended).error.message).toBe(
    'You are at the limit of 32 terminals and forwards.',
  );
  await post(bed.product, '/api/signout', {});
  for (const { ended } of terminals)
    expect((await ended).error.message).toBe('You have signed out.');
});

test('--read-only refuses every way into a container', async () => {
  const product = await startOn(bed.fleet, '--read-only');
  onTestFinished(() => product.stop());
  const execs = bed.kubelet.execs.length;
  const file = { ...inPod('two'), path: '/tmp/a', size: 1 };
  const answers = [
    await post(product, '/api/exec', { command: ['true'], targets: [inPod('two')] }),
    await post(product, '/api/forwards', { ...inPod('two'), port: 80 }),
    await product.fetch(`/api/files?${new URLSearchParams(file)}`),
    await product.fetch(`/api/files/download?${new URLSearchParams(file)}`),
  ];
  const errors = [
    ...(await Promise.all(answers.map(async (answer) => (await answer.json()).error))),
    await errorOf(inPod('two'), product),
    (await openSocket(product, '/api/files/upload', file).ended).error,
  ];
  expect(errors).toEqual(
    Array(6).fill({ code: 'forbidden', message: expect.stringContaining('--read-only') }),
  );
  expect(bed.kubelet.execs).toHaveLength(execs);
});
