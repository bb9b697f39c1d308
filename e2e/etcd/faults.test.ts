import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createCa } from '@/e2e/support/certificates';
import { scratchFolder } from '@/e2e/support/kubeconfigs';
import { LocalFleet, skipTime, testSignal } from '@/e2e/support/local-fleet';
import { crd, pod } from '@/e2e/support/objects';
import {
  BY_CLUSTER,
  BY_KIND,
  keyIn,
  startRelay,
  startSharedEtcd,
} from '@/e2e/support/servers/shared-etcd';
import { DEFAULT_KINDS } from '@/lib/clusters/default-kinds';
import { EtcdProvider } from '@/lib/clusters/providers/etcd';

const CRDS = 'apiextensions.k8s.io/customresourcedefinitions';
const lifetime = new AbortController();
let etcd, ca;
let tests = 0;

beforeAll(async () => {
  ca = await createCa();
  const serving = await ca.issueServer(['127.0.0.1']);
  etcd = await startSharedEtcd(lifetime.signal, { ...serving, ca: ca.cert });
});
afterAll(() => lifetime.abort());

/** The keys of one test, under a root that no other uses. */
function keysIn(layout) {
  const root = `/test-${tests++}`;
  const template = root + layout;
  const key = (cluster, folder, path) => keyIn(template, cluster, folder, path);
  const podKey = (cluster, name) => key(cluster, 'pods', `default/${name}`);
  const podEntry = (cluster, name, metadata) => [
    podKey(cluster, name),
    JSON.stringify(pod(name, metadata)),
  ];
  const putPod = (...what) => etcd.put(...podEntry(...what));
  return { root, template, key, podKey, podEntry, putPod };
}

function read({ template }, address = {}, timings = {}) {
  const local = new LocalFleet([], timings);
  const options = { endpoints: [etcd.url], template, timings: local.timings, ...address };
  const clusters = new EtcdProvider(options, local.ingest, local.lifetime.signal);
  const follow = () => {
    const { clusters: found, placeholder } = clusters.list();
    local.fleet.setClusters(placeholder ? [placeholder] : found);
  };
  clusters.changes.subscribe(follow, local.lifetime.signal);
  follow();
  return Object.assign(local, {
    clusters,
    shows: (names) => expect.poll(() => local.names('pods')).toEqual(names),
    stands: (states) => expect.poll(() => local.states('pods')).toEqual(states),
    relists: (cluster) =>
      local.fleet.caches.find('pods').informerSets.get(cluster).activity.relists,
  });
}

describe.each([BY_KIND, BY_CLUSTER])('in the layout %s', (layout) => {
  test('forty clusters take no more watches than one', async () => {
    await expect.poll(() => etcd.watchers()).toBe(0);
    const stored = keysIn(layout);
    const names = Array.from({ length: 40 }, (_, index) => `c${10 + index}`);
    await etcd.putAll(names.map((cluster) => stored.podEntry(cluster, 'first')));
    const local = read(stored);
    await local.stands(names.map(() => 'live'));
    await etcd.putAll(names.map((cluster) => stored.podEntry(cluster, 'second')));
    await local.shows(names.flatMap((cluster) => [`${cluster}/first`, `${cluster}/second`]));
    await expect.poll(() => etcd.watchers()).toBe(layout === BY_KIND ? DEFAULT_KINDS.length : 1);
  });

  test('the key alone says whose an object is, and clusters come and go with their keys', async () => {
    const stored = keysIn(layout);
    const local = read(stored);
    await expect.poll(() => local.clusters.list().warnings.join()).toContain('No key in etcd fits');

    await stored.putPod('c1', 'cart', { labels: { cluster: 'c10' }, clusterName: 'c10' });
    await stored.putPod('c10', 'cart');
    await stored.putPod('clusters', 'clusters');
    await local.shows(['c1/cart', 'c10/cart', 'clusters/clusters']);
    expect(local.clusters.list().warnings).toEqual([]);

    await etcd.delete(stored.podKey('c1', 'cart'));
    await expect.poll(() => local.fleet.clusters.names().sort()).toEqual(['c10', 'clusters']);
    await stored.putPod('c1', 'again');
    await local.shows(['c1/again', 'c10/cart', 'clusters/clusters']);
  });

  test('a cut connection shows as stale, and then loses no event and needs no list', async () => {
    const stored = keysIn(layout);
    for (const name of ['gone', 'kept']) await stored.putPod('c1', name);
    const line = await startRelay(etcd.url, testSignal());
    const local = read(stored, { endpoints: [line.url] });
    await local.stands(['live']);
    // The first cluster stays quiet until its own last version has left etcd's history.
    await stored.putPod('c2', 'busy');
    await local.shows(['c1/gone', 'c1/kept', 'c2/busy']);
    await local.stands(['live', 'live']);
    await etcd.compact();

    line.mode = 'refusing';
    line.cut();
    await local.stands(['stale', 'stale']);
    await etcd.delete(stored.podKey('c1', 'gone'));
    await stored.putPod('c1', 'brief');
    await etcd.delete(stored.podKey('c1', 'brief'));
    await stored.putPod('c1', 'new');
    expect(await local.names('pods')).toEqual(['c1/gone', 'c1/kept', 'c2/busy']);

    const { activity } = local.fleet.caches.find('pods').informerSets.get('c1');
    const before = activity.changes;
    line.mode = 'open';
    await local.shows(['c1/kept', 'c1/new', 'c2/busy']);
    await local.stands(['live', 'live']);
    // Only a watch can have brought both events of the pod that came and went.
    expect([activity.changes - before, local.relists('c1')]).toEqual([4, 0]);
  });

  test('history that is compacted during an outage leads to a new list', async () => {
    const stored = keysIn(layout);
    await stored.putPod('c1', 'gone');
    await stored.putPod('c1', 'kept');
    await stored.putPod('leaving', 'last');
    const line = await startRelay(etcd.url, testSignal());
    const local = read(stored, { endpoints: [line.url] });
    await local.stands(['live', 'live']);

    line.mode = 'refusing';
    line.cut();
    await local.stands(['stale', 'stale']);
    await stored.putPod('arriving', 'first');
    await etcd.delete(stored.podKey('leaving', 'last'));
    await etcd.delete(stored.podKey('c1', 'gone'));
    await etcd.compact();
    line.mode = 'open';
    await local.shows(['arriving/first', 'c1/kept']);
    await local.stands(['live', 'live']);
    expect(local.relists('c1')).toBe(1);
  });

  test('a value that cannot be read is reported for its kind and cluster until it is mended', async () => {
    const stored = keysIn(layout);
    for (const name of ['odd', 'sound']) await stored.putPod('c1', name);
    await stored.putPod('c2', 'sound');
    const local = read(stored);
    await local.shows(['c1/odd', 'c1/sound', 'c2/sound']);

    await etcd.put(stored.podKey('c1', 'odd'), 'k8s:enc:kms:v2:vault:…');
    await local.stands(['partial', 'live']);
    expect(await local.coverage('pods', 'c1')).toMatchObject({
      message: 'skipped: default/odd is encrypted at rest (kms)',
    });
    expect(await local.names('pods')).toEqual(['c1/sound', 'c2/sound']);
    await expect.poll(() => local.states('nodes')).toEqual(['live', 'live']);

    await stored.putPod('c1', 'odd');
    await local.shows(['c1/odd', 'c1/sound', 'c2/sound']);
    await local.stands(['live', 'live']);
  });

  test('a custom kind follows its CRD, in the cluster that has it', async () => {
    const stored = keysIn(layout);
    for (const cluster of ['c1', 'c2']) await stored.putPod(cluster, 'any');
    const local = read(stored);
    await local.stands(['live', 'live']);

    const definition = crd({ group: 'example.com', plural: 'orders', kind: 'Order' });
    const order = { ...pod('first'), apiVersion: 'example.com/v1', kind: 'Order' };
    const definitionKey = stored.key('c1', CRDS, 'orders.example.com');
    await etcd.put(stored.key('c1', 'example.com/orders', 'default/first'), JSON.stringify(order));
    await etcd.put(definitionKey, JSON.stringify(definition));
    await expect.poll(() => local.names('orders')).toEqual(['c1/first']);
    await expect.poll(() => local.states('orders')).toEqual(['live', 'absent']);

    await etcd.delete(definitionKey);
    await expect
      .poll(() => local.fleet.directory.served.map(({ id }) => id))
      .not.toContain('orders.example.com');
  });
});

test('no write is lost while the connection is cut again and again', async () => {
  const stored = keysIn(BY_KIND);
  await stored.putPod('c1', 'pod-100');
  const line = await startRelay(etcd.url, testSignal());
  const local = read(stored, { endpoints: [line.url] });
  await local.stands(['live']);
  const names = Array.from({ length: 100 }, (_, index) => `pod-${100 + index}`);
  for (const [index, name] of names.entries()) {
    await stored.putPod('c1', name);
    if (index % 7 === 0) line.cut();
  }
  await local.shows(names.map((name) => `c1/${name}`));
  expect(local.relists('c1')).toBe(0);
});

test('after a sleep its clusters are stale at once, and recover', async () => {
  const stored = keysIn(BY_CLUSTER);
  await stored.putPod('c1', 'before');
  const local = read(stored);
  await local.stands(['live']);
  skipTime(3600_000);
  expect(await local.states('pods')).toEqual(['stale']);
  await stored.putPod('c1', 'later');
  await local.shows(['c1/before', 'c1/later']);
  await local.stands(['live']);
});

test('a connection that goes silent shows as stale, and recovers', async () => {
  const stored = keysIn(BY_CLUSTER);
  await stored.putPod('c1', 'before');
  const line = await startRelay(etcd.url, testSignal());
  const local = read(stored, { endpoints: [line.url] }, { probeTimeoutMs: 1000 });
  await local.stands(['live']);
  line.mode = 'silent';
  await stored.putPod('c1', 'during');
  await local.stands(['stale']);
  line.mode = 'open';
  await local.shows(['c1/before', 'c1/during']);
});

test('when one member fails, the next carries on', async () => {
  const stored = keysIn(BY_CLUSTER);
  await stored.putPod('c1', 'before');
  const line = await startRelay(etcd.url, testSignal());
  const local = read(stored, { endpoints: [line.url, etcd.url] });
  await local.stands(['live']);
  line.mode = 'refusing';
  line.cut();
  await stored.putPod('c1', 'later');
  await local.shows(['c1/before', 'c1/later']);
});

test('a new ingest thread carries on where the old one ended', async () => {
  const stored = keysIn(BY_KIND);
  await stored.putPod('c1', 'before');
  const local = read(stored);
  await local.stands(['live']);
  local.threads[0].terminate();
  await stored.putPod('c1', 'later');
  await local.shows(['c1/before', 'c1/later']);
  await local.stands(['live']);
});

test('TLS needs both certificates to be trusted, and a renewed file is used without a restart', async () => {
  const stored = keysIn(BY_KIND);
  await stored.putPod('c1', 'cart');
  const scratch = scratchFolder(testSignal());
  const stranger = await createCa();
  const filesOf = (ca, { cert, key }) => ({
    caFile: scratch.write('ca.pem', ca),
    certificateFile: scratch.write('cert.pem', cert),
    keyFile: scratch.write('key.pem', key),
  });
  const client = await ca.issueClient('reader');
  const local = read(stored, { endpoints: [etcd.secureUrl], ...filesOf(stranger.cert, client) });
  const standIn = () => local.report(`etcd@${new URL(etcd.secureUrl).host}`);
  await expect.poll(() => standIn().message).toBe('unable to get local issuer certificate');
  expect((await local.read('pods')).coverage.complete).toBe(false);

  filesOf(ca.cert, await stranger.issueClient('reader'));
  await expect.poll(() => standIn().message).toMatch(/^TLS: .*alert/);
  expect(standIn().state).toBe('unreachable');

  filesOf(ca.cert, client);
  await local.shows(['c1/cart']);
  expect(local.fleet.clusters.names()).toEqual(['c1']);
});

test('an etcd that has been replaced is read anew', async () => {
  const stored = keysIn(BY_CLUSTER);
  // The new etcd has the same id, so only its lower revision shows that it was replaced.
  for (let write = 0; write < 3; write++) await stored.putPod('c1', 'old');
  const local = read(stored);
  await local.shows(['c1/old']);
  await etcd.replace();
  await stored.putPod('c1', 'new');
  await local.shows(['c1/new']);
  await local.stands(['live']);
});
