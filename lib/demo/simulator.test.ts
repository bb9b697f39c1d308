import { afterEach, describe, expect, test } from 'vitest';
import { startSimulatedCluster } from './simulator';

const PODS = '/api/v1/pods';
const CRDS = 'customresourcedefinitions.apiextensions.k8s.io';
const AGGREGATED = {
  accept: 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList',
};
const STREAMING =
  'sendInitialEvents=true&resourceVersionMatch=NotOlderThan&allowWatchBookmarks=true';
const WIDGETS = {
  metadata: { name: 'widgets.example.com' },
  spec: {
    group: 'example.com',
    scope: 'Namespaced',
    names: { plural: 'widgets', kind: 'Widget' },
    versions: [{ name: 'v1beta1' }, { name: 'v1' }, { name: 'v1alpha1', served: false }],
  },
};

let running = new AbortController();
afterEach(() => {
  running.abort();
  running = new AbortController();
});

const pod = (name, namespace = 'shop') => ({ metadata: { name, namespace } });
const names = (items) => items.map((item) => item.metadata.name);
const brief = (events) => events.map(({ type, object }) => `${type} ${object.metadata.name}`);

async function start(options = {}) {
  const cluster = await startSimulatedCluster({ name: 'test', ...options }, running.signal);
  const call = (path, headers = {}) =>
    fetch(cluster.url + path, {
      headers: { authorization: `Bearer ${cluster.token}`, ...headers },
    });
  const read = async (path, headers?) => (await call(path, headers)).json();
  async function watch(query = '', path = PODS) {
    const response = await call(`${path}?watch=true&${query}`);
    const events = [];
    const ended = (async () => {
      let rest = '';
      for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
        const lines = (rest + text).split('\n');
        rest = lines.pop();
        events.push(...lines.map((line) => JSON.parse(line)));
      }
      return 'cleanly';
    })().catch(() => 'cut');
    return { status: response.status, events, ended };
  }
  return { cluster, call, read, watch };
}

describe('objects', () => {
  test('only the current token is accepted, and only under the prefix', async () => {
    const { cluster, call, read } = await start({ pathPrefix: '/k8s/c-1/', version: 'v1.31.2' });
    const old = { authorization: `Bearer ${cluster.token}` };
    cluster.token = 'rotated';
    expect(await read('/version', old)).toMatchObject({ kind: 'Status', code: 401 });
    expect(await read('/version')).toMatchObject({ minor: '31', gitVersion: 'v1.31.2' });
    expect((await call('/../../version')).status).toBe(404);
    expect(cluster.requests[0].path).toBe('/k8s/c-1/version');
  });

  test('a get returns what put stored, and a second put keeps the uid', async () => {
    const { cluster, read } = await start();
    const first = cluster.put('pods', pod('a'));
    const second = cluster.put('pods', pod('a'));
    expect(await read('/api/v1/namespaces/shop/pods/a')).toEqual(second);
    expect(second).toMatchObject({ kind: 'Pod', metadata: { uid: first.metadata.uid } });
    expect(second.metadata.resourceVersion).not.toBe(first.metadata.resourceVersion);
    expect(await read('/api/v1/namespaces/shop/pods/b')).toMatchObject({ reason: 'NotFound' });
  });

  test('a raw object keeps its bytes, apart from its own version', async () => {
    const { cluster, call } = await start();
    const text = (version) =>
      `{"apiVersion":"v1","spec":{"resourceVersion":"\\"}","n": 9007199254740993},"kind":"Pod",` +
      `"metadata":{"name":"a","namespace":"shop","resourceVersion":"${version}"}}`;
    cluster.putRaw('pods', text(1));
    const { resourceVersion } = cluster.get('pods', 'shop', 'a').metadata;
    const served = await (await call('/api/v1/namespaces/shop/pods/a')).text();
    expect(served.trim()).toBe(text(resourceVersion));
    const listed = await (await call(PODS)).text();
    expect(listed).toContain('"n": 9007199254740993');
    expect(Object.keys(JSON.parse(listed).items[0])).toEqual(['spec', 'metadata']);
  });

  test('a request for metadata gets nothing else', async () => {
    const { cluster, read } = await start();
    const { metadata } = cluster.put('secrets', { ...pod('a'), data: { key: 'eA==' } });
    const accept = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1';
    expect((await read('/api/v1/secrets', { accept })).items).toEqual([
      { apiVersion: 'meta.k8s.io/v1', kind: 'PartialObjectMetadata', metadata },
    ]);
  });
});

describe('lists', () => {
  test('pages share one snapshot until a compaction expires it', async () => {
    const { cluster, read } = await start();
    for (const name of ['c', 'a', 'b']) cluster.put('pods', pod(name));
    cluster.put('pods', pod('elsewhere', 'other'));
    const path = '/api/v1/namespaces/shop/pods?limit=2';
    const first = await read(path);
    cluster.remove('pods', 'shop', 'c');
    const next = `${path}&continue=${first.metadata.continue}`;
    const second = await read(next);
    expect(names([...first.items, ...second.items])).toEqual(['a', 'b', 'c']);
    expect(second.metadata).toEqual({ resourceVersion: first.metadata.resourceVersion });
    cluster.compact();
    expect(await read(next)).toMatchObject({ code: 410, reason: 'Expired' });
  });

  test('50,000 objects arrive once each, and only large answers are compressed', async () => {
    const { cluster, call, read } = await start();
    for (let index = 0; index < 50_000; index++) cluster.put('pods', pod(`pod-${index}`));
    const seen = [];
    let token = '';
    do {
      const page = await read(`${PODS}?limit=500&continue=${token}`);
      seen.push(...names(page.items));
      token = page.metadata.continue;
    } while (token);
    expect([seen.length, new Set(seen).size]).toEqual([50_000, 50_000]);
    expect((await call(`${PODS}?limit=2000`)).headers.get('content-encoding')).toBe('gzip');
    expect((await call(`${PODS}?limit=1`)).headers.get('content-encoding')).toBeNull();
  });

  test.each([
    ['resourceVersion=999999', 504],
    ['resourceVersionMatch=Exact', 422],
    ['watch=true&sendInitialEvents=true', 422],
    ['continue=nonsense', 400],
    ['fieldSelector=metadata.name=a', 400],
  ])('%s is refused with %i', async (query, code) => {
    const { read } = await start();
    expect(await read(`${PODS}?${query}`)).toMatchObject({ kind: 'Status', code });
  });
});

describe('watches', () => {
  test('a watch from a list’s version gets each later change in its namespace once', async () => {
    const { cluster, read, watch } = await start();
    cluster.put('pods', pod('a'));
    const { resourceVersion } = (await read(PODS)).metadata;
    cluster.put('pods', pod('a'));
    const path = '/api/v1/namespaces/shop/pods';
    const { events } = await watch(`resourceVersion=${resourceVersion}`, path);
    cluster.put('pods', pod('b', 'other'));
    cluster.put('pods', { metadata: { ...pod('a').metadata, uid: 'new' } });
    await expect.poll(() => brief(events)).toEqual(['MODIFIED a', 'DELETED a', 'ADDED a']);
    const offsets = events.map(({ object }) => object.metadata.resourceVersion - resourceVersion);
    expect(offsets).toEqual([1, 3, 4]);
  });

  test('a version that history has dropped gets 410 inside a 200', async () => {
    const { cluster, watch } = await start();
    const { resourceVersion } = cluster.put('pods', pod('a')).metadata;
    for (let count = 0; count < 1001; count++) cluster.put('pods', pod('a'));
    const { status, events, ended } = await watch(`resourceVersion=${resourceVersion}`);
    expect([status, await ended]).toEqual([200, 'cleanly']);
    expect(events).toMatchObject([{ type: 'ERROR', object: { code: 410 } }]);
  });

  test('a timeout ends a watch with a bookmark, but one from the future stays silent', async () => {
    const { cluster, watch } = await start();
    const query = 'timeoutSeconds=1&allowWatchBookmarks=true';
    const [present, future] = await Promise.all([
      watch(query),
      watch(`${query}&resourceVersion=999999`),
    ]);
    cluster.put('pods', pod('a'));
    expect([await present.ended, await future.ended]).toEqual(['cleanly', 'cleanly']);
    expect(present.events.at(-1).type).toBe('BOOKMARK');
    expect(future.events).toEqual([]);
  });

  test('a streaming list is refused unless the cluster offers it', async () => {
    const refused = await (await start()).watch(STREAMING);
    await refused.ended;
    expect(refused.events).toMatchObject([{ type: 'ERROR', object: { code: 500 } }]);

    const { cluster, watch } = await start({ streamingLists: true });
    cluster.put('pods', pod('a'));
    const { events } = await watch(STREAMING);
    await expect.poll(() => events.map(({ type }) => type)).toEqual(['ADDED', 'BOOKMARK']);
    expect(events[1].object.metadata.annotations).toEqual({ 'k8s.io/initial-events-end': 'true' });
  });

  test('a silenced watch stays open and hears nothing, while a new one works', async () => {
    const { cluster, watch } = await start();
    const silenced = await watch();
    cluster.silenceWatches();
    const fresh = await watch();
    cluster.put('pods', pod('a'));
    await expect.poll(() => brief(fresh.events)).toEqual(['ADDED a']);
    expect([cluster.openWatches('pods'), cluster.openWatches('nodes')]).toEqual([2, 0]);
    cluster.cutWatches();
    expect([await silenced.ended, silenced.events]).toEqual(['cut', []]);
  });

  test('a restore takes objects and versions back', async () => {
    const { cluster, read, watch } = await start();
    cluster.put('pods', pod('a'));
    const before = await read(PODS);
    const snapshot = cluster.snapshot();
    cluster.put('pods', pod('b'));
    const { ended } = await watch();
    cluster.restore(snapshot);
    expect(await ended).toBe('cut');
    expect(await read(PODS)).toEqual(before);
  });
});

describe('discovery', () => {
  test('a definition changes the ETag and serves its kind until it is removed', async () => {
    const { cluster, call, read, watch } = await start();
    const etag = (await call('/apis', AGGREGATED)).headers.get('etag');
    const cached = { ...AGGREGATED, 'if-none-match': etag };
    expect((await call('/apis', cached)).status).toBe(304);

    cluster.put(CRDS, WIDGETS);
    cluster.put('widgets.example.com', pod('a'));
    const { versions } = (await read('/apis', cached)).items.at(-1);
    expect(versions.map(({ version }) => version)).toEqual(['v1', 'v1beta1']);
    const path = '/apis/example.com/v1beta1/widgets';
    const { items } = await read(path);
    expect(items).toMatchObject([{ apiVersion: 'example.com/v1beta1', kind: 'Widget' }]);

    const { events, ended } = await watch('', path);
    cluster.remove(CRDS, '', 'widgets.example.com');
    expect([await ended, ...brief(events)]).toEqual(['cleanly', 'ADDED a', 'DELETED a']);
    expect((await call(path)).status).toBe(404);
    expect((await call('/apis', cached)).status).toBe(304);
  });

  test('a legacy server answers in the old form, without the kinds it lacks', async () => {
    const { read } = await start({ legacyDiscovery: true, withoutKinds: ['namespaces'] });
    expect((await read('/apis', AGGREGATED)).kind).toBe('APIGroupList');
    const served = (await read('/api/v1')).resources.map(({ name }) => name);
    expect(served).toEqual(expect.arrayContaining(['pods', 'pods/status']));
    expect(served).not.toContain('namespaces');
  });

  test('a failed group is Stale and answers 503 until it heals', async () => {
    const { cluster, call, read } = await start();
    const paths = ['/apis/apps/v1', '/apis/apps/v1/deployments', PODS];
    const statuses = () => Promise.all(paths.map(async (path) => (await call(path)).status));
    cluster.failGroup('apps');
    const { items } = await read('/apis', AGGREGATED);
    expect(items[0]).toMatchObject({ versions: [{ freshness: 'Stale' }] });
    expect(await statuses()).toEqual([503, 503, 200]);
    cluster.healGroup('apps');
    expect(await statuses()).toEqual([200, 200, 200]);
  });
});

describe('faults', () => {
  test('a rule refuses the requests it picks until it is removed', async () => {
    const { cluster, call, watch } = await start();
    const remove = cluster.intercept(({ verb, kindId, namespace }) => {
      if (verb === 'watch') return { watchError: 410 };
      return kindId === 'pods' && !namespace ? { status: 429, retryAfter: 7 } : undefined;
    });
    const refused = await call(PODS);
    expect([refused.status, refused.headers.get('retry-after')]).toEqual([429, '7']);
    expect((await call('/api/v1/namespaces/shop/pods')).status).toBe(200);
    const { events } = await watch();
    await expect.poll(() => events).toMatchObject([{ type: 'ERROR', object: { code: 410 } }]);
    remove();
    expect((await call(PODS)).status).toBe(200);
  });

  test('an answer cut mid-body fails after its status has arrived', async () => {
    const { cluster, call } = await start();
    cluster.intercept(() => 'cut-mid-body');
    const response = await call(PODS);
    expect(response.status).toBe(200);
    await expect(response.text()).rejects.toThrow();
  });

  test('a cluster that goes down cuts its clients and returns at the same address', async () => {
    const { cluster, call, watch } = await start();
    cluster.intercept(({ verb }) => (verb === 'list' ? 'hang' : undefined));
    const hanging = call(PODS).catch(() => 'cut');
    const { ended } = await watch();
    await expect.poll(() => cluster.requests.length).toBe(2);
    cluster.goDown();
    expect([await hanging, await ended]).toEqual(['cut', 'cut']);
    await expect(call('/version')).rejects.toThrow();
    cluster.comeBack();
    expect((await call('/version')).status).toBe(200);
  });
});

test('metrics.k8s.io is served only when asked for, with get and list alone', async () => {
  const METRICS = '/apis/metrics.k8s.io/v1beta1';
  expect((await (await start()).call(`${METRICS}/pods`)).status).toBe(404);

  const { cluster, call, read } = await start({ metrics: true });
  cluster.put('pods', { metadata: { name: 'a', namespace: 'shop', labels: { app: 'a' } } });
  for (const one of [pod('b', 'edge'), pod('unmeasured')]) cluster.put('pods', one);
  cluster.metrics.set('pods', 'shop', 'a', { cpu: 0.25, memory: 2048, at: 0 });
  cluster.metrics.set('pods', 'edge', 'b', { containers: { one: { cpu: 1, memory: 0 } } });
  expect((await read(METRICS)).resources[0].verbs).toEqual(['get', 'list']);
  expect(names((await read(`${METRICS}/pods?limit=1`)).items)).toEqual(['b', 'a']);
  expect(names((await read(`${METRICS}/pods?labelSelector=app`)).items)).toEqual(['a']);
  expect(names((await read(`${METRICS}/namespaces/edge/pods`)).items)).toEqual(['b']);
  expect(await read(`${METRICS}/namespaces/shop/pods/a`)).toMatchObject({
    timestamp: '1970-01-01T00:00:00Z',
    containers: [{ usage: { cpu: '250000000n', memory: '2Ki' } }],
  });
  expect((await call(`${METRICS}/namespaces/shop/pods/unmeasured`)).status).toBe(404);
  expect((await call(`${METRICS}/pods?watch=true`)).status).toBe(405);
  cluster.metrics.failWith = 503;
  expect((await call(`${METRICS}/nodes`)).status).toBe(503);
  expect(cluster.metrics.requests).toBe(7);
});
