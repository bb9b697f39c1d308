import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { connect } from 'node:http2';
import { get } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json, text } from 'node:stream/consumers';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { startSimulatedCluster } from '@/lib/demo/simulator';

const WATCH = '/api/v1/pods?watch=true';
let tls;

beforeAll(() => {
  const cwd = mkdtempSync(join(tmpdir(), 'fleetglass-tls-'));
  const command =
    'req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -days 1 -subj /CN=simulated ' +
    '-addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', command.split(' '), { cwd, stdio: 'ignore' });
  const read = (name) => readFileSync(join(cwd, name), 'utf8');
  tls = { cert: read('cert'), key: read('key') };
  rmSync(cwd, { recursive: true });
});

async function start(options = {}) {
  const running = new AbortController();
  onTestFinished(() => running.abort());
  const cluster = await startSimulatedCluster({ name: 'test', tls, ...options }, running.signal);
  return { cluster, running, headers: { authorization: `Bearer ${cluster.token}` } };
}

async function startHttp2(options = {}) {
  const started = await start({ http2: true, ...options });
  const session = connect(started.cluster.url, { ca: tls.cert }).on('error', () => {});
  await once(session, 'remoteSettings');
  const request = (path) =>
    session.request({ ':path': path, ...started.headers }).on('error', () => {});
  return { ...started, session, request };
}

test.each([false, true])('HTTP/1.1 works over TLS when http2 is %s', async (http2) => {
  const { cluster, headers } = await start({ http2 });
  const [response] = await once(get(`${cluster.url}/api`, { ca: tls.cert, headers }), 'response');
  expect(await json(response)).toMatchObject({ versions: ['v1'] });
});

test('a stream past the limit waits until another closes', async () => {
  const { cluster, session, request } = await startHttp2({ maxStreams: 2 });
  const first = request(WATCH);
  request(WATCH);
  request('/api/v1/nodes?watch=true');
  await expect.poll(() => cluster.openWatches('pods')).toBe(2);
  await new Promise((resolve) => session.ping(resolve));
  expect([cluster.openWatches('nodes'), cluster.openConnections()]).toEqual([0, 1]);
  first.close();
  await expect.poll(() => [cluster.openWatches('pods'), cluster.openWatches()]).toEqual([1, 2]);
});

test('a cut resets one stream with an error and leaves its connection working', async () => {
  const { cluster, request } = await startHttp2();
  const watch = request(WATCH);
  await once(watch, 'response');
  cluster.cutWatches();
  await expect(text(watch)).rejects.toThrow();
  const remove = cluster.intercept(() => 'cut-mid-body');
  await expect(text(request('/version'))).rejects.toThrow();
  remove();
  expect(await json(request('/version'))).toMatchObject({ major: '1' });
});

test('a frozen connection answers no PING and sends no event until it thaws', async () => {
  const { cluster, session, request } = await startHttp2();
  const heard = [];
  const watch = request(WATCH).on('data', () => heard.push('event'));
  await once(watch, 'response');
  cluster.freeze();
  cluster.put('pods', { metadata: { name: 'a' } });
  session.ping(() => heard.push('ping'));
  // A handshake and a request to another cluster outlast the single round trips above.
  await json((await startHttp2()).request('/version'));
  expect([heard, cluster.openConnections()]).toEqual([[], 1]);
  cluster.thaw();
  await expect.poll(() => heard.toSorted()).toEqual(['event', 'ping']);
});

test('aborting leaves no server, socket or watch, even while frozen', async () => {
  const sockets = () => process.getActiveResourcesInfo().filter((name) => name.startsWith('TCP'));
  const { cluster, running, request } = await startHttp2();
  await once(request(WATCH), 'response');
  expect(sockets()).not.toEqual([]);
  cluster.freeze();
  running.abort();
  expect([cluster.openWatches(), cluster.openConnections()]).toEqual([0, 0]);
  await expect.poll(sockets).toEqual([]);
});
