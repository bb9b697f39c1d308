import { expect, test } from 'vitest';
import { callerWith } from '@/e2e/support/granted-caller';
import { eventually, now, pass, settled, simulate, withPods } from '@/e2e/support/memory-fleet';
import { MemoryReplica, MemoryReplicas } from '@/e2e/support/memory-replicas';
import { pod } from '@/e2e/support/objects';
import { OPERATOR } from '@/lib/access/caller';
import { LIMITS } from '@/lib/api/limits';
import { rowsRequest } from '@/lib/api/requests';
import { extract } from './extract';

const HOST = '.spec.hostNetwork';
const onHost = (name, metadata) => ({
  ...pod(name, metadata),
  spec: { ...pod(name).spec, hostNetwork: true },
});
const namesOf = ({ rows }) => rows.map(({ name }) => name);

async function start(...clusters) {
  const replica = new MemoryReplica(clusters);
  await replica.rows('pods', { wait: 10 });
  const { table } = replica.local.fleet.caches.find('pods').store;
  return { replica, isKept: (path) => table.column(`path:${path}`) !== undefined };
}

/** Lets this many batches be read, and holds the others back until the returned function is called. */
function holdAfter({ local }, batches) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  local.extract = async (job) => {
    if (batches-- <= 0) await released;
    return extract(job);
  };
  return release;
}

test('while a path is read, the answer gives its progress, and no unread row passes for one without the field', async () => {
  const { replica } = await start(withPods('a', 900));
  const release = holdAfter(replica, 1);
  const { frames } = await replica.follow('pods', { q: `-has:${HOST}` });
  await eventually(() => frames.at(-1).total).toBe(300);
  await eventually(() => frames.at(-1).coverage).toMatchObject({
    complete: false,
    clusters: [{ state: 'syncing', reason: 'ReadingField' }],
    keys: [{ key: HOST, reason: 'ReadingField', clusters: ['a'], done: 300, total: 900 }],
  });
  expect(await replica.run('groups', { kind: 'pods', by: HOST })).toMatchObject({
    groups: [{ values: [null], count: 300 }],
    total: 900,
    unknown: 600,
  });
  const { groups } = await replica.run('groups', { kind: 'pods', sum: '.spec.priority' });
  expect(groups.map(({ sums }) => sums)).toEqual([{}]);
  release();
  await eventually(() => frames.at(-1)).toMatchObject({ total: 900, coverage: { complete: true } });
});

test('a path that is only shown leaves the clusters live, and its cells arrive in the open window', async () => {
  const { replica } = await start(withPods('a', 900));
  const release = holdAfter(replica, 0);
  const { frames } = await replica.follow('pods', { fieldColumns: '.metadata.name', offset: 500 });
  expect(frames.at(-1)).toMatchObject({
    total: 900,
    coverage: { complete: false, clusters: [{ state: 'live' }] },
  });
  release();
  await eventually(() => frames.at(-1).coverage.complete).toBe(true);
  expect(frames.at(-1).rows.map(({ cells }) => cells['.metadata.name'])).toEqual(
    namesOf(frames.at(-1)),
  );
});

test('the rows that a query sees are read before all others', async () => {
  const { replica } = await start(withPods('a', 900), withPods('b', 10));
  holdAfter(replica, 1);
  const answer = await replica.rows('pods', { q: `-has:${HOST}`, cluster: 'b', wait: 10 });
  expect(answer).toMatchObject({ total: 10, coverage: { complete: true } });
});

test('a changed object never leaves a window that it matches before and after', async () => {
  const cluster = simulate('a');
  cluster.put('pods', onHost('web'));
  const { replica } = await start(cluster);
  await replica.rows('pods', { q: `${HOST}:true`, wait: 10 });
  const { frames } = await replica.follow('pods', { q: `${HOST}:true`, labelColumns: 'round' });
  cluster.put('pods', onHost('web', { labels: { round: '2' } }));
  await eventually(() => frames.at(-1).rows[0].cells['label:round']).toBe('2');
  expect(frames.filter(({ total, coverage }) => total !== 1 || !coverage.complete)).toEqual([]);
});

test('a change whose values come late is stored without them, and the answer says so until they are in', async () => {
  const cluster = withPods('a', 1);
  const { replica } = await start(cluster);
  await replica.rows('pods', { q: `${HOST}:true`, wait: 10 });
  const { frames } = await replica.follow('pods', { q: `${HOST}:true` });
  const release = holdAfter(replica, 0);
  cluster.put('pods', onHost('pod-0'));
  await eventually(() => frames.at(-1).coverage.keys?.[0].reason).toBe('ReadingField');
  release();
  await eventually(() => frames.at(-1)).toMatchObject({ total: 1, coverage: { complete: true } });
});

test('changes do not pile up for a thread that has stopped answering', async () => {
  const cluster = withPods('a', 1);
  const { replica } = await start(cluster);
  await replica.rows('pods', { sort: HOST, wait: 10 });
  let jobs = 0;
  replica.local.extract = () => new Promise(() => jobs++);
  for (let change = 0; change < 30; change++) {
    cluster.put('pods', onHost(`web-${change}`));
    await pass(300);
  }
  expect((await replica.rows('pods')).total).toBe(31);
  expect(jobs).toBeLessThan(12);
});

test('a cluster that joins later has its objects read too', async () => {
  const first = withPods('a', 1);
  const { replica } = await start(first);
  const { frames } = await replica.follow('pods', { q: `${HOST}:true` });
  const later = simulate('b');
  later.put('pods', onHost('web'));
  replica.setClusters([first, later]);
  await eventually(() => namesOf(frames.at(-1))).toEqual(['web']);
});

test('a path that no visible object has says so, until one has it', async () => {
  const cluster = withPods('a', 1);
  cluster.put('pods', onHost('agent', { namespace: 'system' }));
  const { replica } = await start(cluster);
  const user = callerWith(['a'], { pods: { a: ['default'] } });
  expect(
    (await replica.rows('pods', { q: `${HOST}:true`, wait: 10 })).coverage.keys,
  ).toBeUndefined();
  const { frames } = await replica.follow('pods', { q: `${HOST}:true` }, user);
  expect(frames.at(-1).coverage.keys).toEqual([
    {
      key: HOST,
      reason: 'FieldNotFound',
      message: `No object in view has the field ${HOST}.`,
      clusters: [],
      decisive: true,
    },
  ]);
  cluster.put('pods', onHost('web'));
  await eventually(() => frames.at(-1).total).toBe(1);
  expect(frames.at(-1).coverage.keys).toBeUndefined();
});

test('across shards, a path is not found only if no shard has it', async () => {
  const cluster = withPods('a', 20);
  cluster.put('pods', onHost('web'));
  const replicas = new MemoryReplicas([cluster], 3);
  const gapsOf = async (path) =>
    (await replicas.running[0].rows('pods', { q: `has:${path}`, wait: 10 })).coverage.keys;
  expect(await gapsOf(HOST)).toBeUndefined();
  expect(await gapsOf('.spec.nothing')).toMatchObject([{ reason: 'FieldNotFound' }]);
  replicas.stop(1);
  expect(await gapsOf('.spec.nothing')).toBeUndefined();
});

test('a path is dropped when idle, and kept while a window shows it', async () => {
  const { replica, isKept } = await start(withPods('a', 1));
  await replica.rows('pods', { q: `${HOST}:true`, wait: 10 });
  await replica.follow('pods', { fieldColumns: '.spec.nodeName' });
  expect(isKept(HOST)).toBe(true);
  await pass(replica.local.timings.idleMs + 1000);
  expect([isKept(HOST), isKept('.spec.nodeName')]).toEqual([false, true]);
});

test('past 64 paths the least recently used goes, and a bad query starts none', async () => {
  const { replica, isKept } = await start(withPods('a', 1));
  for (let path = 0; path < LIMITS.pathsPerKind; path++)
    await replica.rows('pods', { sort: `.p${path}` });
  await replica.rows('pods', { sort: '.p0' });
  await expect(replica.rows('pods', { q: '.unused:1 nonsense>1' })).rejects.toThrow('Unknown key');
  await replica.rows('pods', { sort: '.more' });
  expect(['.p0', '.p1', '.p2', '.more', '.unused'].map(isKept)).toEqual([
    true,
    false,
    true,
    true,
    false,
  ]);
});

test('a path whose values would take too much memory is refused, and the others go on', async () => {
  const cluster = simulate('a');
  for (let index = 0; index < 5; index++)
    cluster.put('pods', pod(`pod-${index}`, { annotations: { big: `${index}`.repeat(250_000) } }));
  const { replica, isKept } = await start(cluster);
  await replica.rows('pods', { sort: HOST });
  await expect(replica.rows('pods', { sort: '.metadata', wait: 10 })).rejects.toThrow(
    'The values of .metadata are over the limit of 1 MiB',
  );
  expect([isKept('.metadata'), isKept(HOST)]).toEqual([false, true]);
});

test('if its thread dies, a path is refused for a while and then read by another', async () => {
  const { replica } = await start(withPods('a', 1));
  holdAfter(replica, 0);
  const { failures } = await replica.follow('pods', { sort: HOST });
  await eventually(() => replica.local.fieldThreads.length).toBe(1);
  replica.local.fieldThreads[0].terminate();
  await eventually(() => failures).toEqual([expect.stringContaining('a worker thread failed')]);
  replica.local.extract = extract;
  await eventually(
    async () => (await replica.rows('pods', { sort: HOST, wait: 10 })).coverage.complete,
  ).toBe(true);
});

test.each([
  ['pods', { q: '.spec.containers[0:true' }, 'position 16: This bracket is never closed.'],
  [
    'pods',
    { q: 'x .spec.containers[a].name:x' },
    'position 19: In the field path .spec.containers[a].name, "a" is not an index',
  ],
  ['pods', { q: 'has:.spec.' }, "a dot lacks its field's name"],
  ['pods', { q: 'has:.spec.nodeName:a' }, '"has:" takes one key, and no value.'],
  ['pods', { q: 'has:nod' }, 'Unknown key "nod". Did you mean "node"?'],
  ['pods', { q: '..a..b:1' }, 'only one ".."'],
  ['pods', { sort: '.a:b' }, 'sort: In the field path .a:b, ":" needs a backslash'],
  [
    'pods',
    { fieldColumns: 'spec.nodeName' },
    'fieldColumns: there is no column "spec.nodeName". A field path begins with a dot.',
  ],
  [
    'pods',
    { fieldColumns: Array.from({ length: 17 }, (_, at) => `.p${at}`) },
    'limit of 16 field paths',
  ],
  ['pods', { sort: `.a[${'0,'.repeat(16)}0]` }, 'subscripts is over the limit of 16'],
  ['pods', { q: 'spec.hostNetwork:true' }, 'begins with a dot, as in .spec.hostNetwork:true'],
  ['pods', { q: 'spec.priority:3' }, 'begins with a dot'],
  ['pods', { q: 'uses:settings' }, 'position 5: Write uses:KIND/NAME'],
  ['pods', { q: 'cpu-request:much' }, '"cpu-request" is an amount'],
  ['services', { q: 'uses:cm/a' }, '"uses" is for pods, workloads'],
  ['services', { q: 'node-label:a=b' }, '"node-label" is for pods and nodes'],
  ['nodes', { q: 'ns-label:a=b' }, '"ns-label" is for what is in a namespace'],
  ['secrets', { q: '.data.password:a*' }, "A Secret's values"],
  ['secrets', { fieldColumns: '.stringData' }, "A Secret's values"],
])('for %s, %j is refused with its cause', async (kind, parameters, words) => {
  const { replica } = await start(simulate('a'));
  await expect(replica.rows(kind, parameters)).rejects.toThrow(words);
});

test("no path reaches a Secret's values", async () => {
  const cluster = simulate('a');
  const secret = {
    kind: 'Secret',
    apiVersion: 'v1',
    type: 'Opaque',
    data: { password: btoa('hunter2') },
  };
  const annotations = {
    'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify(secret),
  };
  cluster.put('secrets', { ...secret, metadata: { name: 'db', annotations } });
  const { replica } = await start(cluster);
  const { rows } = await replica.rows('secrets', {
    fieldColumns: ['..password', '.*', '.metadata.name'],
    wait: 10,
  });
  expect(rows[0].cells).toMatchObject({ '..password': null, '.metadata.name': 'db' });
  expect(rows[0].cells['.*']).not.toContain(btoa('hunter2'));
});

test('an export waits for its paths, and takes them from its columns', async () => {
  const cluster = withPods('a', 1);
  cluster.put('pods', onHost('web'));
  const { replica } = await start(cluster);
  const columns = `name,${HOST},.spec.containers[0,1].name`;
  expect(await replica.csv('exportTable', { kind: 'pods', columns })).toEqual({
    fileName: 'pods.csv',
    lines: [`Name,${HOST},".spec.containers[0,1].name"`, 'pod-0,,app', 'web,true,app'],
  });
});

test('an export that is empty because no object has its path says so', async () => {
  const { replica } = await start(withPods('a', 1));
  const { lines } = await replica.csv('exportTable', {
    kind: 'pods',
    columns: 'name',
    q: '.spec.hostNetwrk:true',
  });
  expect(lines).toEqual(['Name,"No object in view has the field .spec.hostNetwrk."']);
});

test('a search finds what uses an object in pods and in workloads, and completions give its names', async () => {
  const cluster = withPods('a', 1);
  const spec = { ...pod('web').spec, volumes: [{ name: 'v', configMap: { name: 'settings' } }] };
  cluster.put('pods', { ...pod('web-1'), spec });
  cluster.put('deployments.apps', { metadata: { name: 'web' }, spec: { template: { spec } } });
  const { replica } = await start(cluster);
  await eventually(() => replica.run('search', { q: 'uses:cm/settings' })).toMatchObject({
    items: [{ name: 'web' }, { name: 'web-1' }],
    coverage: { complete: true },
  });
  expect(
    (await replica.run('completions', { kind: 'pods', key: 'uses', prefix: 'map' })).items,
  ).toEqual([{ value: 'ConfigMap/settings', count: 1 }]);
});

test('a label whose key is also a key of pods is still found as key=value', async () => {
  const cluster = withPods('a', 1);
  const labels = { zone: 'edge', cpu: 'high', uses: 'db' };
  cluster.put('pods', pod('web-1', { labels }));
  cluster.put('deployments.apps', { metadata: { name: 'web', labels } });
  const { replica } = await start(cluster);
  for (const q of ['zone=edge', 'cpu=high', 'uses=db']) {
    expect(namesOf(await replica.rows('pods', { q }))).toEqual(['web-1']);
    await eventually(async () => (await replica.run('search', { q })).total).toBe(2);
  }
});

test('open views of more than 64 paths do not evict each other for ever', async () => {
  const { replica } = await start(withPods('a', 1));
  const pathsOf = (view) => ({
    fieldColumns: Array.from({ length: 16 }, (_, at) => `.p${view}x${at}`),
  });
  const waiting = Promise.allSettled(
    [0, 1, 2, 3, 4].map((view) =>
      replica.local.windows.read(
        rowsRequest.parse({ kind: 'pods', wait: 5, ...pathsOf(view) }),
        OPERATOR,
      ),
    ),
  );
  await settled(waiting);
  await pass(61_000);
  const windows = [];
  for (let view = 0; view < 5; view++) windows.push(await replica.follow('pods', pathsOf(view)));
  const outcomes = () =>
    windows.map(({ frames, failures }) => failures[0] ?? frames.at(-1).coverage.complete);
  await eventually(() => outcomes().includes(false)).toBe(false);
  await pass(5000);
  expect(outcomes()).toContain(true);
  expect(outcomes()).toContainEqual(expect.stringContaining('the limit of 64 field paths'));
  expect(outcomes()).not.toContain(false);
});

test('a time at a path compares with minutes, and an amount with thousandths', async () => {
  const cluster = simulate('a');
  for (const [name, value] of [
    ['recent', new Date(now() - 60_000).toISOString()],
    ['old', '2020-01-01T00:00:00Z'],
    ['small', '20m'],
    ['large', '1'],
  ])
    cluster.put('pods', pod(name, { annotations: { value } }));
  const { replica } = await start(cluster);
  expect(
    namesOf(await replica.rows('pods', { q: '.metadata.annotations.value<30m', wait: 10 })),
  ).toEqual(['recent', 'small']);
});

test('no path is called absent while a cluster is being listed', async () => {
  const cluster = withPods('a', 1);
  cluster.freeze();
  const { coverage } = await new MemoryReplica([cluster]).rows('pods', {
    q: `has:${HOST}`,
    wait: 2,
  });
  expect([coverage.clusters[0].state, coverage.keys]).toEqual(['syncing', undefined]);
});
