import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { freePort } from '@/e2e/support/ports';
import { post } from '@/e2e/support/product/actions';
import { listenUntil } from '@/e2e/support/servers/proxies';
import { addRunningPod, reportPod } from '@/e2e/support/servers/running-pods';
import { CORE } from '@/e2e/support/servers/workloads';
import { LIMITS } from '@/lib/api/limits';
import { auditOf, inPod, startOn, untilCached, useTestbed } from './testbed';

const bed = useTestbed();
const lifetime = new AbortController();
afterAll(() => lifetime.abort());

async function serve(pod, port, onConnection) {
  const address = await listenUntil(createServer(onConnection), lifetime.signal);
  bed.kubelet.serve(`default/${pod}`, port, Number(address.split(':')[1]));
}

/** A pod of the Service `web`, which answers each connection with its own name. */
async function addWebPod(name, containerPort) {
  await serve(name, containerPort, (socket) => socket.end(name));
  const containers = [{ ports: [{ name: 'http', containerPort }] }];
  await addRunningPod(bed.east, name, { metadata: { labels: { app: 'web' } }, containers });
  await untilCached(bed.product, `name:${name}`, 1);
}

async function forward(request) {
  const answer = await (
    await post(bed.product, '/api/forwards', { localPort: await freePort(), ...request })
  ).json();
  onTestFinished(() => bed.product.fetch(`/api/forwards?id=${answer.id}`, { method: 'DELETE' }));
  return answer;
}

const answerAt = ({ localPort }) =>
  buffer(connect(localPort, '127.0.0.1')).then(String, ({ code }) => code);
const stateOf = async ({ id }) =>
  (await bed.product.get('/api/forwards')).items.find((one) => one.id === id);
const WEB = { ...inPod('web'), kind: 'svc', port: 80 };

test("a Service's forward keeps to one pod while that is ready, and then follows to the next", async () => {
  await addWebPod('web-old', 8080);
  const spec = { selector: { app: 'web' }, ports: [{ port: 80, targetPort: 'http' }] };
  await bed.east.create(`${CORE}/services`, { metadata: { name: 'web' }, spec });
  const web = await forward(WEB);
  expect(web).toMatchObject({ state: 'ready', pod: 'web-old', target: { kind: 'services' } });
  await addWebPod('web-new', 9090);
  expect(await answerAt(web)).toBe('web-old');

  await bed.east.request('DELETE', `${CORE}/pods/web-old`);
  // This connection may share a periodic check that began before the deletion. The next cannot.
  await answerAt(web);
  expect(await answerAt(web)).toBe('web-new');

  await reportPod(bed.east, 'web-new', { conditions: [{ type: 'Ready', status: 'False' }] });
  await expect
    .poll(() => stateOf(web))
    .toMatchObject({
      state: 'waiting',
      pod: '',
      message: 'web has no ready pod with the port http.',
    });
  expect(await answerAt(web)).toBe('');
  await reportPod(bed.east, 'web-new', { conditions: [{ type: 'Ready', status: 'True' }] });
  await expect.poll(() => answerAt(web)).toBe('web-new');
  expect(await stateOf(web)).toMatchObject({ state: 'ready', message: '' });
  expect(await auditOf(bed.product, 'port-forward')).toMatchObject([
    { outcome: 'done', detail: `Port 80, at 127.0.0.1:${web.localPort}.` },
  ]);
});

test('bytes pass whole both ways, and a reply still comes after the client has ended its input', async () => {
  await addRunningPod(bed.east, 'echo');
  await serve('echo', 7, (socket) => socket.pipe(socket));
  const { localPort } = await forward({ ...inPod('echo'), port: 7 });
  const bytes = randomBytes(20_000_000);
  const socket = connect({ port: localPort, host: '127.0.0.1', allowHalfOpen: true }).end(bytes);
  const chunks = [];
  let size = 0;
  for await (const chunk of socket) {
    chunks.push(chunk);
    if ((size += chunk.length) >= bytes.length) break;
  }
  expect(Buffer.concat(chunks).equals(bytes)).toBe(true);
});

test('at the limit, a connection whose client has closed makes room, and otherwise the state says so', async () => {
  const echo = await forward({ ...inPod('echo'), port: 7 });
  async function echoed() {
    const socket = connect(echo.localPort, '127.0.0.1');
    onTestFinished(() => void socket.destroy());
    socket.write('a');
    await once(socket, 'data');
    return socket;
  }
  const [first] = await Promise.all(Array.from({ length: LIMITS.connectionsPerForward }, echoed));
  expect(await answerAt(echo)).toBe('');
  expect(await stateOf(echo)).toMatchObject({
    state: 'failing',
    message: 'It is at the limit of 256 connections.',
  });
  await once(first.end(), 'finish');
  await stateOf(echo);
  await echoed();
  expect(await stateOf(echo)).toMatchObject({ state: 'ready', connections: 256 });
});

test('a port on which nothing listens shows as failing, until it answers', async () => {
  const closed = await forward({ ...inPod('echo'), port: 9 });
  expect(await answerAt(closed)).toBe('');
  await expect
    .poll(() => stateOf(closed))
    .toMatchObject({ state: 'failing', message: 'Nothing listens on port 9 in the pod.' });
  await serve('echo', 9, (socket) => socket.end('now'));
  expect(await answerAt(closed)).toBe('now');
  expect(await stateOf(closed)).toMatchObject({ state: 'ready' });
});

test('closing a forward, or signing out, closes its port and its connections', async () => {
  for (const close of [
    ({ id }) => bed.product.fetch(`/api/forwards?id=${id}`, { method: 'DELETE' }),
    () => post(bed.product, '/api/signout', {}),
  ]) {
    const echo = await forward({ ...inPod('echo'), port: 7 });
    const socket = connect(echo.localPort, '127.0.0.1').on('error', () => undefined);
    socket.write('a');
    await once(socket, 'data');
    expect(await stateOf(echo)).toMatchObject({ connections: 1 });
    await Promise.all([close(echo), new Promise((resolve) => socket.once('close', resolve))]);
    expect(await answerAt(echo)).toBe('ECONNREFUSED');
  }
});

test('a local port that is taken is refused if it was asked for, and otherwise another is chosen', async () => {
  const taken = Number((await listenUntil(createServer(), lifetime.signal)).split(':')[1]);
  const request = { ...inPod('echo'), port: taken };
  expect((await forward({ ...request, localPort: taken })).error.message).toBe(
    `The local port ${taken} is in use. Choose another.`,
  );
  const { localPort, state } = await forward({ ...request, localPort: undefined });
  expect([state, localPort === taken]).toEqual(['ready', false]);
  expect((await forward({ ...WEB, port: 81 })).error.message).toBe(
    'The Service has no TCP port 81. It has 80.',
  );
});

test('a server that others reach opens no port', async () => {
  const product = await startOn(bed.fleet, '--public-url', 'https://fleetglass.example.test');
  onTestFinished(() => product.stop());
  const answer = await post(product, '/api/forwards', WEB);
  expect([answer.status, await answer.text()]).toEqual([
    403,
    expect.stringContaining('kubectl port-forward'),
  ]);
  expect(await product.get('/api/forwards')).toEqual({ isAvailable: false, items: [] });
});
