import { describe, expect, test } from 'vitest';
import { eventually, pass, settled, simulate } from '@/e2e/support/memory-fleet';
import { MemoryReplicas } from '@/e2e/support/memory-replicas';
import { pod } from '@/e2e/support/objects';
import { placeOf } from '@/e2e/support/product/gateway';
import { referenceShard } from '@/e2e/support/reference-shard';
import { OPERATOR } from '@/lib/access/caller';
import { windowRequest } from '@/lib/api/requests';
import { commandPart, readPart } from '@/lib/scatter/scatter-gather';

const PODS = '/k8s/api/v1/pods';
const NAMES = Array.from({ length: 30 }, (_, index) => `web-${10 + index}`);
const PLACES = ['east', 'west'].flatMap((cluster) => NAMES.map((name) => `${cluster}/${name}`));

const statesOf = ({ coverage }) => coverage.shards.map(({ state }) => state);
const placesOf = ({ rows }) => rows.map(({ cluster, name }) => `${cluster}/${name}`);
const isComplete = async (replica) => (await replica.rows('pods')).coverage.complete;

/** A uid that the hash gives to this shard of three. */
function uidIn(shard, prefix) {
  for (let index = 0; ; index++) {
    if (referenceShard(`${prefix}-${index}`, 3) === shard) return `${prefix}-${index}`;
  }
}

async function start(by = 'uid') {
  const clusters = [simulate('east'), simulate('west')];
  for (const cluster of clusters) {
    NAMES.forEach((name, index) =>
      cluster.put('pods', pod(name, { uid: uidIn(index % 3, cluster.name + name) })),
    );
  }
  const replicas = new MemoryReplicas(clusters, 3, by);
  const [first] = replicas.running;
  await eventually(() => isComplete(first)).toBe(true);
  return { east: clusters[0], replicas, first };
}

describe.each(['uid', 'cluster'])('divided by %s', (by) => {
  test('every replica gives the same page of a table', async () => {
    const { replicas } = await start(by);
    for (const replica of replicas.running) {
      const page = await replica.rows('pods', { sort: 'cluster,name', offset: 25, limit: 10 });
      expect([page.total, placesOf(page)]).toEqual([60, PLACES.slice(25, 35)]);
    }
  });

  test('a list can go on at another replica after each page', async () => {
    const { replicas } = await start(by);
    const listed = [];
    let token = '';
    do {
      const replica = replicas.running[listed.length % 3];
      const { items, metadata } = await replica.get(PODS, { limit: 7, continue: token });
      listed.push(...items.map(placeOf));
      token = metadata.continue;
    } while (token);
    expect(listed).toEqual(PLACES);
  });

  test('a live window follows changes in every shard', async () => {
    const { east, first } = await start(by);
    let latest;
    const listener = { window: (window) => (latest = window), failure: expect.unreachable };
    const request = windowRequest.parse({ kind: 'pods', sort: 'name', limit: 3 });
    await settled(
      first.windows.subscribe(request, OPERATOR, listener, first.local.lifetime.signal),
    );
    for (const shard of [0, 1, 2]) east.put('pods', pod(`a-${shard}`, { uid: uidIn(shard, 'a') }));
    await eventually(() => placesOf(latest)).toEqual(['east/a-0', 'east/a-1', 'east/a-2']);
    expect(latest.total).toBe(63);
  });
});

test('a missing shard is named in tables and lists, and its objects are not called absent', async () => {
  const { replicas, first } = await start();
  replicas.stop(2);
  const window = await first.rows('pods');
  expect([window.total, window.coverage.complete, statesOf(window)]).toEqual([
    40,
    false,
    ['live', 'live', 'missing'],
  ]);
  expect(window.coverage.clusters[0]).toMatchObject({
    state: 'partial',
    reason: 'ShardUnavailable',
  });
  expect((await first.fetch(PODS)).headers.warning.join()).toContain('shard 2 of 3 is missing');
  expect((await first.fetch('/k8s/api/v1/namespaces/default/pods/web-12')).status).toBe(503);

  replicas.start(2);
  await eventually(() => isComplete(first)).toBe(true);
});

test('a replica that counts other shards is left out, so that no object counts twice', async () => {
  const { replicas, first } = await start();
  replicas.stop(2);
  replicas.start(2, { shard: 1, total: 2 });
  await pass(5000);
  const window = await first.rows('pods');
  expect([window.total, statesOf(window)]).toEqual([40, ['live', 'live', 'mismatched']]);
  expect(window.coverage.shards[2].message).toBe('it counts 2 shards');
});

test("a shard that restarts while a cluster is down does not pass the others' rows for all", async () => {
  const { east, replicas, first } = await start();
  east.goDown();
  replicas.stop(1);
  replicas.start(1);
  await eventually(async () => (await first.rows('pods')).coverage.clusters[0]).toMatchObject({
    state: 'stale',
    message: expect.stringContaining('shard 1 may have none'),
  });
  const lost = await first.fetch('/k8s/clusters/east/api/v1/namespaces/default/pods/web-11');
  expect(lost.status).toBe(503);
});

test('a watch can resume at another replica, and misses nothing', async () => {
  const { east, replicas, first } = await start();
  const { resourceVersion } = (await first.get(PODS)).metadata;
  for (const shard of [0, 1, 2])
    east.put('pods', pod(`new-${shard}`, { uid: uidIn(shard, 'new') }));
  await pass(1000);
  const { events } = await replicas.running[1].watch(PODS, `resourceVersion=${resourceVersion}`);
  await eventually(() =>
    events.map(({ type, object }) => `${type} ${placeOf(object)}`).sort(),
  ).toEqual(['ADDED east/new-0', 'ADDED east/new-1', 'ADDED east/new-2']);
});

test('a watch ends when a shard stays away, and gets 410 when one comes back without its history', async () => {
  const { replicas, first } = await start();
  const from = `resourceVersion=${(await first.get(PODS)).metadata.resourceVersion}`;
  const during = await first.watch(PODS, from);
  replicas.stop(2);
  await pass(5000);
  expect(during.hasEnded).toBe(false);
  await pass(10_000);
  expect(during.hasEnded).toBe(true);

  replicas.start(2);
  await eventually(() => isComplete(first)).toBe(true);
  const after = await first.watch(PODS, from);
  await eventually(() => after.events).toMatchObject([{ type: 'ERROR', object: { code: 410 } }]);
});

test('a deletion that comes after its successor does not take the successor from a watcher', async () => {
  const { east, replicas, first } = await start();
  const { events } = await first.watch(PODS, 'fieldSelector=metadata.name=web-11');
  await eventually(() => events).toHaveLength(2);
  const old = east.get('pods', 'default', 'web-11').metadata.uid;
  const successor = uidIn(2, 'successor');
  const reported = () =>
    events.slice(2).map(({ type, object }) => `${type} ${object.metadata.uid}`);

  const resume = replicas.stall(1);
  east.remove('pods', 'default', 'web-11');
  east.put('pods', pod('web-11', { uid: successor }));
  await eventually(reported).toEqual([`ADDED ${successor}`]);
  resume();
  await eventually(reported).toEqual([
    `ADDED ${successor}`,
    `DELETED ${old}`,
    `ADDED ${successor}`,
  ]);
});

test('a read runs again if the shards change under it, and a command runs once in any replica', async () => {
  const { replicas, first } = await start();
  const calls = { read: 0, command: 0 };
  const [ask] = replicas.running.map(({ shards }) => {
    const parts = {
      read: readPart(() => ++calls.read),
      command: commandPart(() => ++calls.command),
    };
    return shards.register('count', parts, undefined);
  });
  const resume = replicas.stall(1);
  const results = Promise.all([ask.read(null, OPERATOR), ask.command(null, OPERATOR)]);
  await pass(100);
  first.shards.setLayout({ share: { shard: 0, total: 1, by: 'uid' }, addresses: [], lack: '' });
  resume();
  const [read, command] = await settled(results);
  expect([read.share.total, read.parts, command.parts.length]).toEqual([1, [4], 3]);
  expect(calls.command).toBe(3);
});
