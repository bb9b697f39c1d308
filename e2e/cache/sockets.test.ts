import { expect, test } from 'vitest';
import { createCa } from '@/e2e/support/certificates';
import { configOf, LocalFleet, simulate, skipTime, testSignal } from '@/e2e/support/local-fleet';
import { pod } from '@/e2e/support/objects';
import { TcpRelay } from '@/soak/clusters/tcp-relay';

const listsOf = ({ requests }) => requests.filter(({ query }) => query.get('limit') === '500');

test.each([
  ['HTTP/1.1', false],
  ['HTTP/2', true],
])('a half-open connection over %s shows as stale, and recovers', async (_, http2) => {
  const ca = await createCa();
  const cluster = await simulate('a', { tls: await ca.issueServer(['127.0.0.1']), http2 });
  cluster.put('pods', pod('first'));
  const config = configOf(cluster);
  config.apiServer.endpoint.certificateAuthority = ca.cert;
  const local = new LocalFleet([config], { probeTimeoutMs: 1500 });
  await expect.poll(() => local.states('pods')).toEqual(['live']);

  cluster.freeze();
  cluster.put('pods', pod('second'));
  await expect.poll(() => local.states('pods')).toEqual(['stale']);
  expect(await local.names('pods')).toEqual(['a/first']);
  cluster.thaw();
  await expect.poll(() => local.names('pods')).toEqual(['a/first', 'a/second']);
  await expect.poll(() => local.states('pods')).toEqual(['live']);
});

test('after a sleep, no probe is sent on a connection from before it', async () => {
  const ca = await createCa();
  const tls = await ca.issueServer(['127.0.0.1']);
  const cluster = await simulate('a', { tls, http2: false });
  const wire = new TcpRelay(Number(new URL(cluster.url).port));
  const config = configOf({ ...cluster, url: `https://${await wire.listen(testSignal())}` });
  config.apiServer.endpoint.certificateAuthority = ca.cert;
  const local = new LocalFleet([config], { probeTimeoutMs: 3600_000 });
  await expect.poll(() => local.states('pods')).toEqual(['live']);
  wire.silence();
  cluster.put('pods', pod('meanwhile'));
  skipTime(3600_000);
  await expect.poll(() => local.names('pods')).toEqual(['a/meanwhile']);
});

test('removing a cluster takes its rows and connections, and teardown may be repeated', async () => {
  const a = await simulate('a');
  const b = await simulate('b');
  for (const cluster of [a, b]) cluster.put('pods', pod('cart'));
  const local = new LocalFleet([a, b]);
  await expect.poll(() => local.states('pods')).toEqual(['live', 'live']);
  local.fleet.setClusters([configOf(a)]);
  expect(await local.names('pods')).toEqual(['a/cart']);
  await expect.poll(() => b.openConnections()).toBe(0);
  expect(local.fleet.caches.find('pods').store.table.size).toBe(1);

  local.lifetime.abort();
  local.lifetime.abort();
  await expect.poll(() => a.openConnections()).toBe(0);
});

test('over HTTP/2, all lists and watches of a cluster share a connection, and lists ask for gzip', async () => {
  const ca = await createCa();
  const cluster = await simulate('a', {
    tls: await ca.issueServer(['127.0.0.1']),
    http2: true,
  });
  const config = configOf(cluster);
  config.apiServer.endpoint.certificateAuthority = ca.cert;
  new LocalFleet([config]);
  await expect.poll(() => cluster.openWatches()).toBe(14);
  // The other carries probes and discovery.
  expect(cluster.openConnections()).toBe(2);
  expect(new Set(listsOf(cluster).map(({ headers }) => headers['accept-encoding']))).toEqual(
    new Set(['gzip']),
  );
});
