import { setMaxListeners } from 'node:events';
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { inCheckout } from '@/e2e/support/checkout';
import { testSignal } from '@/e2e/support/local-fleet';
import { crd, pod } from '@/e2e/support/objects';
import { freePort } from '@/e2e/support/ports';
import { post } from '@/e2e/support/product/actions';
import { collectEvents } from '@/e2e/support/product/events';
import { collectWatch, kubeconfigFrom, kubectlWith, placeOf } from '@/e2e/support/product/gateway';
import { act, clusterOf } from '@/e2e/support/product/product-views';
import { heldBy, planReplicas } from '@/e2e/support/product/replicas';
import {
  healthRule,
  infoOf,
  putRule,
  statusesOf,
  widget,
  WIDGETS,
} from '@/e2e/support/product/rules';
import { referenceShard } from '@/e2e/support/reference-shard';
import { listenUntil } from '@/e2e/support/servers/proxies';
import { borrowApiServers } from '@/e2e/support/servers/server-pool';
import { APPS, CORE } from '@/e2e/support/servers/workloads';
import { source, sourceCrd } from '@/e2e/support/sources';

const lifetime = new AbortController();
const PODS = `${CORE}/pods`;
let fleet, east, west, replicas, unsharded;

const plan = (total, signal, ...args) =>
  planReplicas(total, [`--kubeconfig=${fleet.kubeconfig}`, ...args], signal);
const podsOf = (product, query = {}) =>
  product.get('/api/rows', { kind: 'pods', limit: 1000, ...query });
const statesOf = ({ coverage }) => coverage.shards.map(({ state }) => state);
const uidsOf = ({ rows }) => rows.map(({ uid }) => uid).sort();

async function realUids() {
  const lists = await Promise.all([east, west].map((one) => one.request('GET', PODS)));
  return lists.flatMap(({ json }) => json.items.map(({ metadata }) => metadata.uid)).sort();
}

async function expectComplete(...products) {
  for (const product of products) {
    await vi.waitFor(
      async () => {
        const window = await podsOf(product);
        expect([window.coverage.complete, uidsOf(window)]).toEqual([true, await realUids()]);
      },
      { timeout: 60_000, interval: 100 },
    );
  }
}

async function expectShares(products) {
  const shards = (await realUids()).map((uid) => referenceShard(uid, products.length));
  const expected = products.map((_, shard) => shards.filter((one) => one === shard).length);
  await expect
    .poll(() => Promise.all(products.map((one) => heldBy(one, 'pods'))))
    .toEqual(expected);
}

const open = (product, path) => product.fetch(path, { signal: testSignal() });
const follow = async (product) =>
  collectEvents((await open(product, '/api/rows?kind=pods&limit=1000&watch=true')).body);

beforeAll(async () => {
  setMaxListeners(0, lifetime.signal);
  fleet = await borrowApiServers(['east', 'west']);
  east = fleet.cluster('east');
  west = fleet.cluster('west');
  for (let index = 0; index < 30; index++) {
    await Promise.all([east, west].map((one) => one.create(PODS, pod(`${one.name}-${index}`))));
  }
  replicas = await plan(3, lifetime.signal);
  [[unsharded]] = await Promise.all([
    (await plan(1, lifetime.signal)).startAll(),
    replicas.startAll(),
  ]);
  await expectComplete(unsharded, ...replicas.running);
  return async () => {
    lifetime.abort();
    await fleet.stop();
  };
});

test('three processes hold the shares that the hash predicts, and count a namespace once', async () => {
  await expectShares(replicas.running);
  const { json } = await east.request('GET', '/api/v1/namespaces');
  const window = await replicas.running[1].get('/api/rows', {
    kind: 'namespaces',
    cluster: 'east',
  });
  expect(window.total).toBe(json.items.length);
  expect(statesOf(window)).toEqual(['live', 'live', 'live']);
  expect((await podsOf(unsharded)).coverage).not.toHaveProperty('shards');
});

test('under churn a stream and a watch that moves between replicas equal the members', async () => {
  const stream = await follow(replicas.running[2]);
  const list = await replicas.running[0].get('/k8s/api/v1/pods');
  const held = new Map(list.items.map((item) => [placeOf(item), item.metadata.uid]));
  let version = list.metadata.resourceVersion;
  for (const product of replicas.running) {
    const watch = collectWatch(
      await open(product, `/k8s/api/v1/pods?watch=1&resourceVersion=${version}`),
    );
    // A pod that is made again under its name mostly moves to another shard.
    for (let index = 0; index < 12; index++) {
      const name = `east-${index}`;
      await east.request('PATCH', `${PODS}/${name}`, { metadata: { labels: { step: 'last' } } });
      await east.request('DELETE', `${PODS}/${name}`);
      await east.create(PODS, pod(name));
    }
    const uids = await realUids();
    const replay = () => {
      for (const { type, object } of watch.events.splice(0)) {
        expect(type).not.toBe('ERROR');
        version = object.metadata.resourceVersion;
        if (type === 'DELETED') held.delete(placeOf(object));
        else held.set(placeOf(object), object.metadata.uid);
      }
      return [...held.values()].sort();
    };
    await expect.poll(replay).toEqual(uids);
  }
  await expectComplete(unsharded);
  const expected = (await podsOf(unsharded)).rows;
  await expect.poll(() => stream.window.rows).toEqual(expected);
});

test('a deletion that comes after its successor does not take the successor from a watcher', async () => {
  const { metadata } = await east.create(PODS, pod('again'));
  const late = referenceShard(metadata.uid, 3);
  const asked = replicas.running[(late + 1) % 3];
  await expectComplete(asked);
  const watch = collectWatch(
    await open(asked, '/k8s/api/v1/pods?watch=1&fieldSelector=metadata.name=again'),
  );
  await expect.poll(() => watch.events).toHaveLength(1);
  const frozen = replicas.running[late].process;
  frozen.kill('SIGSTOP');
  onTestFinished(() => frozen.kill('SIGCONT'));
  let uid = metadata.uid;
  while (referenceShard(uid, 3) === late) {
    await east.request('DELETE', `${PODS}/again`);
    uid = (await east.create(PODS, pod('again'))).metadata.uid;
  }
  const reported = () => watch.events.map(({ type, object }) => `${type} ${object.metadata.uid}`);
  await expect.poll(reported).toContain(`ADDED ${uid}`);

  const window = await podsOf(asked);
  expect(window.coverage.shards[late].state).toBe('slow');
  expect(window.coverage.complete).toBe(false);
  frozen.kill('SIGCONT');
  await expect.poll(reported).toContain(`DELETED ${metadata.uid}`);
  await expect.poll(() => reported().at(-1)).toBe(`ADDED ${uid}`);
  await expectComplete(asked);
});

test('kubectl lists, gets and changes objects of any shard through one replica', async () => {
  const kubectl = await kubectlWith(await kubeconfigFrom(replicas.running[1]), testSignal());
  const names = await kubectl('get pods -A --chunk-size=7 -o name');
  expect(names.trim().split('\n')).toHaveLength((await realUids()).length);
  for (const name of ['west-1', 'west-2', 'west-3', 'west-4']) {
    expect(await kubectl(`label pod ${name} seen=yes`)).toContain('labeled');
    expect(await kubectl('get pods -l seen=yes -o name')).toContain(name);
  }
  const { items, total } = await replicas.running[2].get('/api/audit');
  expect([total, items[0].name]).toEqual([4, 'west-4']);
});

test('a killed shard is named everywhere, and all is complete again when it is back', async () => {
  const [asked] = replicas.running;
  const stream = await follow(asked);
  const watch = collectWatch(await open(asked, '/k8s/api/v1/pods?watch=1'));
  const lost = (await podsOf(asked)).rows.find(({ uid }) => referenceShard(uid, 3) === 2);
  await replicas.running[2].stop('SIGKILL');

  await expect.poll(() => statesOf(stream.window)).toEqual(['live', 'live', 'missing']);
  const cause = expect.stringContaining('shard 2 of 3 is missing');
  const object = `kind=pods&cluster=${lost.cluster}&namespace=default&name=${lost.name}`;
  for (const path of [
    'rows?kind=pods',
    'search?q=east',
    'overview',
    'changes',
    'releases',
    'event-types',
    'controllers',
    `graph?${object}`,
    `compare?${object}`,
  ]) {
    const { coverage } = await asked.get(`/api/${path}`);
    expect(coverage, path).toMatchObject({ complete: false, shards: { 2: { state: 'missing' } } });
    expect(coverage.clusters[0].message, path).toEqual(cause);
  }
  expect((await asked.get(`/api/graph?${object}`)).subject.presence).toBe('unread');
  expect((await asked.get(`/api/compare?${object}`)).unread).toEqual([lost.cluster]);
  expect((await asked.get(`/api/object?${object}`)).object.metadata.uid).toBe(lost.uid);
  expect((await asked.get('/api/overview')).upgrade[0].capacity).toBeNull();
  await expect
    .poll(() => clusterOf(asked, 'east'))
    .toMatchObject({ state: 'partial', message: cause });
  const csv = await asked.fetch('/api/export?kind=pods');
  expect(csv.headers.get('content-disposition')).toContain('incomplete');

  expect((await asked.fetch('/k8s/api/v1/pods')).headers.get('warning')).toEqual(cause);
  const missed = await asked.fetch(`/k8s${PODS}/${lost.name}`);
  expect([missed.status, (await missed.json()).message]).toEqual([503, cause]);
  const { items } = await asked.get(`/k8s/clusters/${lost.cluster}${PODS}`);
  expect(items.map(({ metadata }) => metadata.uid)).toContain(lost.uid);

  await watch.ended;
  expect(watch.events.at(-1)).toMatchObject({
    type: 'ERROR',
    object: { code: 503, message: cause },
  });
  const warned = collectWatch(await open(asked, '/k8s/api/v1/pods?watch=1'));

  await west.create(PODS, pod('meanwhile'));
  await post(asked, '/api/views', { name: 'Meanwhile', path: '/resources/pods' });
  const back = await replicas.start(2);
  expect((await back.get('/api/views')).items).toMatchObject([{ name: 'Meanwhile' }]);
  await expectComplete(...replicas.running);
  const uids = await realUids();
  await expect.poll(() => stream.window.coverage.complete && uidsOf(stream.window)).toEqual(uids);
  await warned.ended;
  expect(warned.events.at(-1)).toMatchObject({ type: 'ERROR', object: { code: 410 } });
});

test('replicas that disagree on the total count no object twice', async () => {
  await replicas.running[2].stop();
  const odd = await replicas.start(2, [
    '--shard=1',
    '--total-shards=2',
    `--peers=${replicas.urls.slice(1)}`,
  ]);
  await expect
    .poll(async () => statesOf(await podsOf(replicas.running[0])))
    .toEqual(['live', 'live', 'mismatched']);
  for (const product of [replicas.running[0], odd]) {
    const window = await podsOf(product, { wait: 20 });
    expect(window.coverage.complete).toBe(false);
    expect(new Set(uidsOf(window)).size).toBe(window.total);
    expect(window.total).toBeLessThan((await realUids()).length);
  }
  await odd.stop();
  await expectComplete(await replicas.start(2));
});

test('only the shared secret opens the way of the peers', async () => {
  for (const headers of [{}, { 'x-fleetglass-peer': unsharded.token }]) {
    const answer = await replicas.running[0].fetch('/peer/windows.page', {
      method: 'POST',
      body: '{}',
      headers,
    });
    expect(answer.status).toBe(401);
  }
  expect((await unsharded.fetch('/peer/windows.page', { method: 'POST', body: '{}' })).status).toBe(
    404,
  );
});

test('replicas answer each other on their own port alone, and nothing crosses in clear text', async () => {
  const signal = testSignal();
  const peerPorts = [await freePort(), await freePort()];
  const overheard = [[], []];
  const taps = peerPorts.map((port, shard) =>
    createServer((near) => {
      const far = connect(port, '127.0.0.1');
      for (const socket of [near, far]) socket.on('data', (bytes) => overheard[shard].push(bytes));
      pipeline(near, far, near, () => undefined);
    }),
  );
  const peers = await Promise.all(taps.map((tap) => listenUntil(tap, signal)));
  const pair = await plan(2, signal);
  const products = await Promise.all(
    peerPorts.map((port, shard) =>
      pair.start(shard, [
        `--shard=${shard}`,
        '--total-shards=2',
        `--peer-port=${port}`,
        `--peers=${peers.map((address) => `http://${address}`)}`,
      ]),
    ),
  );
  await expectComplete(...products);
  const wire = Buffer.concat(overheard[1]).toString('latin1');
  expect(wire).toContain('POST /peer/windows.page');
  expect(wire).not.toMatch(/east-\d|"kind"|"protocol"/);

  const ticket = /POST \/peer\/windows\.page HTTP\S+\s+x-fleetglass-peer: (\S+)/.exec(wire)[1];
  const replay = { method: 'POST', body: '{}', headers: { 'x-fleetglass-peer': ticket } };
  const ownPort = `http://127.0.0.1:${peerPorts[1]}`;
  expect((await fetch(`${ownPort}/peer/windows.page`, replay)).status).toBe(401);
  expect((await products[1].fetch('/peer/windows.page', { method: 'POST' })).status).toBe(404);
  expect((await fetch(`${ownPort}/api/clusters`)).status).toBe(404);
});

test('a pause holds in every replica, and without a hub edits are refused with the reason', async () => {
  const [first, second] = replicas.running;
  await act(first, 'west', 'pause');
  expect((await podsOf(second)).coverage.clusters[1].state).toBe('paused');
  await act(second, 'west', 'resume');
  await expectComplete(first);

  const refused = await putRule(first, healthRule('size', 'return true'));
  expect([refused.status, await refused.text()]).toEqual([403, expect.stringContaining('--hub')]);
  expect((await first.get('/api/registries')).home.refusal).toContain('--hub');
});

test('through a hub a rule reaches every shard, and each source is reconciled by one', async () => {
  const apply = (object) => east.kubectl(['apply', '-f', '-'], JSON.stringify(object));
  await east.kubectl(['apply', '-f', inCheckout('deploy/customization-crd.yaml')]);
  for (const one of [crd(WIDGETS), sourceCrd('Ping')]) await apply(one);
  await east.kubectl(['wait', '--for=condition=Established', 'crd', '--all']);
  const names = ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h'];
  const items = names.flatMap((name) => [widget(name, 50), source('Ping', name, 'tick')]);
  await apply({ apiVersion: 'v1', kind: 'List', items });

  const [first, second] = await (
    await plan(2, testSignal(), '--hub=east', '--hub-writes')
  ).startAll();
  await expect
    .poll(
      async () => (await putRule(first, healthRule('size', 'return obj.spec.size < 10'))).status,
    )
    .toBe(200);
  await expect
    .poll(() => statusesOf(second))
    .toEqual(Object.fromEntries(names.map((name) => [name, 'Degraded'])));
  expect((await infoOf(second, 'size')).objects).toBe(names.length);
  await expect
    .poll(async () =>
      (await first.get('/api/event-types')).items.map(({ emitter }) => emitter.name),
    )
    .toEqual(names);
  await expect
    .poll(async () =>
      (await second.get('/api/controllers')).items.find(
        ({ controller }) => controller === 'event-source',
      ),
    )
    .toMatchObject({ state: 'running', reconciles: names.length });
  expect((await second.get('/api/clusters')).warnings).toEqual([]);
});

test('the shards follow a StatefulSet from three to four and back, and never claim too much', async () => {
  const template = { metadata: { labels: { app: 'glass' } }, spec: pod('').spec };
  const spec = { replicas: 3, selector: { matchLabels: { app: 'glass' } }, template };
  const set = await west.create(`${APPS}/statefulsets`, { metadata: { name: 'glass' }, spec });
  const owner = {
    apiVersion: 'apps/v1',
    kind: 'StatefulSet',
    name: 'glass',
    uid: set.metadata.uid,
  };
  const pods = await plan(4, testSignal());
  for (const [place, url] of pods.urls.entries()) {
    const one = pod(`glass-${place}`, {
      ...template.metadata,
      ownerReferences: [{ ...owner, controller: true }],
    });
    one.spec.containers[0].ports = [{ name: 'http', containerPort: Number(new URL(url).port) }];
    await west.create(PODS, one);
    await west.request('PATCH', `${PODS}/glass-${place}/status`, {
      status: { podIP: '127.0.0.1' },
    });
  }
  const start = (place) => pods.start(place, [`--pod=glass-${place}`, '--pod-namespace=default']);
  const three = await Promise.all([0, 1, 2].map(start));
  await expectComplete(...three);
  await expectShares(three);
  const stream = await follow(three[0]);
  const uids = await realUids();
  const scale = (replicas) =>
    west.kubectl(['scale', 'statefulset', 'glass', `--replicas=${replicas}`]);

  await scale(4);
  await expect.poll(() => statesOf(stream.window)).toEqual(['live', 'live', 'live', 'missing']);
  const fourth = await start(3);
  await expectComplete(...three, fourth);
  await expectShares([...three, fourth]);

  await scale(3);
  await expect.poll(() => heldBy(fourth, 'pods')).toBe(0);
  await expectComplete(...three, fourth);
  await expectShares(three);
  await expect
    .poll(() => stream.window.coverage)
    .toMatchObject({ complete: true, shards: { length: 3 } });
  for (const window of stream.windows) {
    expect(new Set(uidsOf(window)).size).toBe(window.total);
    if (window.coverage.complete) expect(uidsOf(window)).toEqual(uids);
  }
  const history = await three[1].get('/api/changes', { kind: 'pods' });
  expect(history.items).toEqual([]);
  expect(history.gaps.map(({ cause }) => cause)).toContain(
    'a shard that recorded part of it was removed',
  );

  await fourth.stop();
  await expect(pods.start(3, ['--pod=west-1', '--pod-namespace=default'])).rejects.toThrow(
    'west: no StatefulSet controls it',
  );
}, 180_000);
