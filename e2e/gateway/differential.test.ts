import { KubeConfig, makeInformer } from '@kubernetes/client-node';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { collectWatch, FROM_CLUSTER, kubeconfigFrom, placeOf } from '@/e2e/support/product/gateway';
import { pod } from '@/e2e/support/objects';
import { freePort } from '@/e2e/support/ports';
import { startProduct } from '@/e2e/support/product/product';
import { borrowApiServers } from '@/e2e/support/servers/server-pool';

const NAMESPACES = ['a', 'a-b'];

let fleet, one, two;
beforeAll(async () => {
  fleet = await borrowApiServers(['one', 'two']);
  one = fleet.cluster('one');
  two = fleet.cluster('two');
  for (const name of NAMESPACES) await one.create('/api/v1/namespaces', { metadata: { name } });
});
afterAll(() => fleet?.stop());

async function start(args = [], env = {}) {
  const product = await startProduct({ args: ['--kubeconfig', fleet.kubeconfig, ...args], env });
  onTestFinished(() => product.stop());
  await expect
    .poll(async () => (await product.get('/api/rows', { kind: 'pods' })).coverage.complete)
    .toBe(true);
  return product;
}

/** Without what the gateway adds, or what an API server leaves out of a list's items. */
function bare({ apiVersion, kind, metadata, ...rest }) {
  const { [FROM_CLUSTER]: from, ...annotations } = metadata.annotations ?? {};
  const resourceVersion = metadata.resourceVersion.split('.').at(-1);
  return { ...rest, metadata: { ...metadata, annotations, resourceVersion } };
}

const QUESTIONS = [
  'pods?',
  'namespaces/a/pods?',
  'pods?labelSelector=tier%3Dgold',
  'pods?labelSelector=tier+notin+(gold),!never',
  'pods?fieldSelector=status.phase%3DRunning',
  'namespaces/a-b/pods?labelSelector=tier&fieldSelector=metadata.name!%3Dp0',
];

const write = fc.record({
  verb: fc.constantFrom('create', 'create', 'label', 'label', 'phase', 'delete'),
  namespace: fc.constantFrom(...NAMESPACES),
  name: fc.constantFrom('p0', 'p1', 'p10', 'p2'),
  tier: fc.constantFrom('gold', 'iron', null),
  phase: fc.constantFrom('Running', 'Pending'),
});

function perform({ verb, namespace, name, tier, phase }) {
  const path = `/api/v1/namespaces/${namespace}/pods`;
  if (verb === 'create')
    return one.request('POST', path, pod(name, { namespace, labels: tier && { tier } }));
  if (verb === 'delete') return one.request('DELETE', `${path}/${name}`);
  if (verb === 'phase')
    return one.request('PATCH', `${path}/${name}/status`, { status: { phase } });
  return one.request('PATCH', `${path}/${name}`, { metadata: { labels: { tier } } });
}

test('after random writes, lists and watches of one cluster equal those of its own server', async () => {
  const product = await start();
  const ours = (question) =>
    product.fetch(`/k8s/clusters/one/api/v1/${question}`).then((response) => response.text());
  const theirs = (question) => one.request('GET', `/api/v1/${question}`).then(({ text }) => text);
  const listAll = async (ask, question) => {
    const all = { items: [], versions: new Set() };
    for (let token = ''; token !== undefined;) {
      const { items, metadata } = JSON.parse(await ask(`${question}&limit=3&continue=${token}`));
      all.items.push(...items.map(bare));
      all.versions.add(metadata.resourceVersion);
      token = metadata.continue || undefined;
    }
    expect(all.versions.size).toBe(1);
    return { items: all.items, version: [...all.versions][0] };
  };
  // The API server gives a deletion its own version, while the cache keeps the object's last.
  const watchAll = async (ask, question, version) =>
    (await ask(`${question}&watch=1&timeoutSeconds=2&resourceVersion=${version}`))
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line))
      .map(({ type, object }) => [
        type,
        type === 'DELETED' ? [object.metadata.uid, object.metadata.labels] : bare(object),
      ]);

  let events = 0;
  for (const writes of fc.sample(fc.array(write, { minLength: 30, maxLength: 30 }), 3)) {
    const before = await Promise.all(
      QUESTIONS.map((question) => Promise.all([ours, theirs].map((ask) => listAll(ask, question)))),
    );
    for (const step of writes) await perform(step);
    await Promise.all(
      QUESTIONS.map(async (question, index) => {
        const { items } = await listAll(theirs, question);
        await expect.poll(async () => (await listAll(ours, question)).items).toEqual(items);
        const expected = await watchAll(theirs, question, before[index][1].version);
        await expect
          .poll(() => watchAll(ours, question, before[index][0].version))
          .toEqual(expected);
        events += expected.length;
      }),
    );
  }
  expect(events).toBeGreaterThan(50);
});

test('a client-node informer ends equal to the members after churn, an outage and a restart', async () => {
  const again = [
    ['--port', `${await freePort()}`],
    { FLEETGLASS_TOKEN: 'a secret/with:odd@signs' },
  ];
  const first = await start(...again);
  const config = new KubeConfig();
  config.loadFromString(await kubeconfigFrom(first));
  config.clusters = config.clusters.map((cluster) => ({ ...cluster, skipTLSVerify: true }));
  const path = '/api/v1/namespaces/default/pods';
  const informer = makeInformer(config, path, () => first.get(`/k8s${path}`));
  let isOver = false;
  const restart = () => void setTimeout(() => isOver || informer.start().catch(restart), 200);
  informer.on('error', restart);
  onTestFinished(() => ((isOver = true), informer.stop()));
  await informer.start();

  // An informer has one object for each name, so the clusters' names must differ.
  const create = (cluster, name) => cluster.create(path, pod(`${cluster.name}-${name}`));
  const describe = (from) => (object) =>
    `${from ?? placeOf(object).split('/')[0]} ${object.metadata.name} ${bare(object).metadata.resourceVersion}`;
  const converges = async () => {
    const lists = [one, two].map(async (cluster) =>
      (await cluster.request('GET', path)).json.items.map(describe(cluster.name)),
    );
    const truth = (await Promise.all(lists)).flat().sort();
    await expect.poll(() => informer.list().map(describe()).sort()).toEqual(truth);
  };
  for (const cluster of [one, two]) for (const name of ['a', 'b', 'c']) await create(cluster, name);
  await two.request('PATCH', `${path}/two-a`, { metadata: { labels: { changed: 'yes' } } });
  await converges();

  await two.kill();
  await two.deleteStored('pods/default/two-b');
  await create(one, 'during');
  await two.restart();
  await converges();

  await first.stop();
  await one.request('DELETE', `${path}/one-a`);
  await create(two, 'meanwhile');
  await start(...again);
  await converges();
});

test('a streaming list ends its initial events with a bookmark, and goes on', async () => {
  const product = await start();
  const query =
    'watch=1&sendInitialEvents=true&resourceVersionMatch=NotOlderThan&allowWatchBookmarks=true';
  const { events } = collectWatch(
    await product.fetch(`/k8s/api/v1/namespaces?${query}&fieldSelector=metadata.name%3Ddefault`),
  );
  await expect.poll(() => events.map(({ type }) => type)).toEqual(['ADDED', 'ADDED', 'BOOKMARK']);
  expect(events[2].object.metadata.annotations).toEqual({ 'k8s.io/initial-events-end': 'true' });
  await two.kubectl(['label', 'namespace', 'default', 'seen=yes']);
  await expect
    .poll(() => events.slice(3).map(({ type, object }) => `${type} ${placeOf(object)}`))
    .toEqual(['MODIFIED two/default']);
});

test('a client that speaks protobuf can read, and update with the version that it read', async () => {
  const product = await start();
  const path = '/api/v1/namespaces/default/configmaps';
  await one.create(path, { metadata: { name: 'binary' }, data: { value: 'old' } });
  const headers = {
    accept: 'application/vnd.kubernetes.protobuf, */*',
    'content-type': 'application/vnd.kubernetes.protobuf',
  };
  const read = async () => (await product.fetch(`/k8s${path}/binary`, { headers })).json();
  await expect.poll(read).toMatchObject({ kind: 'ConfigMap' });
  const { metadata } = await read();

  const field = (number, ...parts) => {
    const content = Buffer.concat(parts.map((part) => Buffer.from(part)));
    const length =
      content.length < 128 ? [content.length] : [(content.length % 128) + 128, content.length >> 7];
    return Buffer.concat([Buffer.from([number * 8 + 2, ...length]), content]);
  };
  const entry = (number, key, value) => field(number, field(1, key), field(2, value));
  const envelope = (kind, ...raw) =>
    Buffer.concat([Buffer.from('k8s\0'), entry(1, 'v1', kind), field(2, ...raw)]);
  const meta = field(
    1,
    field(1, 'binary'),
    field(6, metadata.resourceVersion),
    entry(12, FROM_CLUSTER, 'one'),
  );
  const send = async (method, body) =>
    (await product.fetch(`/k8s${path}/binary`, { method, headers, body })).status;
  const update = envelope('ConfigMap', meta, entry(2, 'value', 'new'));
  expect([await send('PUT', update), await send('PUT', update)]).toEqual([200, 409]);
  const { json } = await one.request('GET', `${path}/binary`);
  expect([json.data, json.metadata.annotations]).toEqual([{ value: 'new' }, undefined]);

  const deletion = (version) => envelope('DeleteOptions', field(2, field(2, version)));
  expect(await send('DELETE', deletion(metadata.resourceVersion))).toBe(409);
  expect(await send('DELETE', deletion((await read()).metadata.resourceVersion))).toBe(200);
});
