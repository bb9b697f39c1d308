import { constants, createSecureServer } from 'node:http2';
import { beforeAll, beforeEach, describe, expect, test, vi } from 'vitest';
import { createCa } from '@/e2e/support/certificates';
import { listenUntil } from '@/e2e/support/servers/proxies';
import { startSimulatedCluster } from '@/lib/demo/simulator';
import { ClusterClient } from './client';
import { Dialer } from './dialer';

let ca, tls, lifetime, signal;

beforeAll(async () => {
  ca = await createCa();
  tls = await ca.issueServer(['127.0.0.1']);
});
beforeEach(() => {
  lifetime = new AbortController();
  ({ signal } = lifetime);
  return () => lifetime.abort();
});

function clientOf({ url, token = '' }, endpoint = {}, identity = {}, until = signal) {
  const credentials = { headers: { authorization: `Bearer ${token}` }, generation: 1, ...identity };
  return new ClusterClient(
    { server: url, certificateAuthority: ca.cert, ...endpoint },
    { get: async () => credentials, rejected() {}, accepted() {} },
    until,
  );
}
const version = (client, options = {}) => client.json({ path: '/version', signal, ...options });
const watch = (client) => client.request({ path: '/api/v1/pods', query: { watch: '1' }, signal });

describe.each([
  ['HTTP/2', true],
  ['HTTP/1.1', false],
])('over %s', (_, http2) => {
  const start = (options = {}) =>
    startSimulatedCluster({ name: 'one', tls, http2, ...options }, signal);

  test('requests in turn share one connection, which closes with the signal', async () => {
    const cluster = await start();
    const own = new AbortController();
    const client = clientOf(cluster, {}, {}, own.signal);
    for (let count = 0; count < 5; count++) await version(client);
    expect(cluster.openConnections()).toBe(1);
    own.abort();
    await expect.poll(() => cluster.openConnections()).toBe(0);
  });

  test("watches past the server's stream limit all run, and requests still finish", async () => {
    const cluster = await start({ maxStreams: 4 });
    const client = clientOf(cluster);
    const watches = await Promise.all(Array.from({ length: 21 }, () => watch(client)));
    expect(await version(client)).toHaveProperty('gitVersion');
    expect(cluster.openConnections()).toBe(http2 ? 6 : 22);
    cluster.put('pods', { metadata: { name: 'cart' } });
    for (const { body } of watches) {
      expect(String((await body[Symbol.asyncIterator]().next()).value)).toContain('ADDED');
    }
  });

  test('an answer that is cut short or never comes is a failure', async () => {
    const cluster = await start();
    const client = clientOf(cluster);
    const mend = cluster.intercept(() => 'cut-mid-body');
    await expect(version(client)).rejects.toMatchObject({ code: 'unreachable' });
    mend();
    cluster.intercept(() => 'hang');
    await expect(version(client, { silenceMs: 50 })).rejects.toMatchObject({ code: 'timeout' });
  });

  test('a certificate from another CA is refused unless verification is off', async () => {
    const cluster = await start();
    const system = { certificateAuthority: undefined };
    await expect(version(clientOf(cluster, system))).rejects.toThrow('certificate');
    expect(cluster.requests).toEqual([]);
    await version(clientOf(cluster, { ...system, insecure: true }));
    expect(cluster.requests).toHaveLength(1);
  });
});

test('TLS errors have readable messages', async () => {
  const plain = await startSimulatedCluster({ name: 'plain' }, signal);
  const url = plain.url.replace('http', 'https');
  await expect(version(clientOf({ url }))).rejects.toThrow('it does not speak TLS');
  const mismatched = { certificate: tls.cert, key: (await ca.issueClient('ann')).key };
  await expect(version(clientOf({ url }, {}, mismatched))).rejects.toThrow(
    'the client certificate cannot be used (TLS: key values mismatch)',
  );
});

test('a stream that the server refuses unread is sent again', async () => {
  let streams = 0;
  const server = createSecureServer(tls).on('stream', (stream) => {
    stream.on('error', () => undefined);
    if (++streams === 1) return stream.close(constants.NGHTTP2_REFUSED_STREAM);
    stream.respond();
    stream.end('{"served":true}');
  });
  const url = `https://${await listenUntil(server, signal)}`;
  expect(await version(clientOf({ url }))).toEqual({ served: true });
});

test('an abort frees no TLS state at once, as it may come in the middle of a read', async () => {
  const { url } = await startSimulatedCluster({ name: 'one', tls, http2: true }, signal);
  const own = new AbortController();
  const dialer = new Dialer({ server: url, certificateAuthority: ca.cert }, {}, own.signal);
  const socket = await dialer.dial(['h2']);
  const freed = vi.spyOn(socket.ssl, 'destroySSL');
  own.abort();
  expect([socket.destroyed, freed.mock.calls.length]).toEqual([true, 0]);
  await expect.poll(() => freed).toHaveBeenCalled();
});
