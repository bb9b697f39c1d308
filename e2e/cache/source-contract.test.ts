import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { scratchFolder } from '@/e2e/support/kubeconfigs';
import { testSignal } from '@/e2e/support/local-fleet';
import { startRealFleet } from '@/e2e/support/servers/real-fleet';
import { BY_CLUSTER, BY_KIND, keyIn, startSharedEtcd } from '@/e2e/support/servers/shared-etcd';
import { systemClock } from '@/lib/async/clock';
import { DEFAULT_TIMINGS } from '@/lib/clusters/timings';
import { openDatabase } from '@/lib/database/database';
import { Documents } from '@/lib/database/documents';
import { startSimulatedCluster } from '@/lib/demo/simulator';
import { ApiServerSource } from '@/lib/sources/api-server/api-server-source';
import { DatabaseSource } from '@/lib/sources/database-source';
import { EtcdStore } from '@/lib/sources/etcd/etcd-store';
import { ClusterClient } from '@/lib/sources/transport/client';

const CONFIG_MAPS = {
  group: '',
  version: 'v1',
  resource: 'configmaps',
  kind: 'ConfigMap',
  namespaced: true,
};
const lifetime = new AbortController();
afterAll(() => lifetime.abort());

const configMap = (name, value) => ({ metadata: { name, namespace: 'default' }, data: { value } });

function memberSource(endpoint, token) {
  const get = async () => ({ headers: { authorization: `Bearer ${token}` }, generation: 0 });
  const client = new ClusterClient(
    endpoint,
    { get, rejected() {}, accepted() {} },
    lifetime.signal,
  );
  const keyOf = (_, name) => `/${name}`;
  return new ApiServerSource({
    client,
    served: CONFIG_MAPS,
    namespace: 'default',
    keyOf,
    watchSilenceMs: 60_000,
  });
}

async function etcdBackend(template) {
  const etcd = await startSharedEtcd(lifetime.signal);
  const keyOf = (cluster, name) => keyIn(template, cluster, 'configmaps', `default/${name}`);
  // Neighbours whose names begin alike must stay out.
  for (const other of ['c', 'c1-', 'c10']) {
    await etcd.put(keyOf(other, 'map-1000'), JSON.stringify(configMap('map-1000', 'foreign')));
  }
  let source;
  const spec = { endpoints: [etcd.url], template, defaultKinds: [], timings: DEFAULT_TIMINGS };
  const options = { served: CONFIG_MAPS, namespace: '', keyOf: (_, name) => `/${name}` };
  const store = new EtcdStore(spec, () => undefined, systemClock, lifetime.signal);
  const put = (name, value) => etcd.put(keyOf('c1', name), JSON.stringify(configMap(name, value)));
  return {
    get source() {
      return (source ??= store.sourceFor('c1', options, lifetime.signal));
    },
    create: put,
    update: put,
    remove: (name) => etcd.delete(keyOf('c1', name)),
    // The shared watch must have passed the changes, or it would simply deliver them.
    async forget() {
      const stop = new AbortController();
      const watch = source.watch(await etcd.revision(), stop.signal);
      await watch.next();
      await put('marker', 'last');
      await watch.next().finally(() => stop.abort());
      await etcd.compact();
    },
  };
}

/** Every implementation of Source, with ways to write behind it and to lose its history. */
const BACKENDS = {
  async 'a real API server'() {
    const fleet = await startRealFleet({
      clusters: ['real'],
      apiServerFlags: ['--watch-cache=false'],
    });
    const cluster = fleet.cluster('real');
    const path = '/api/v1/namespaces/default/configmaps';
    return {
      source: memberSource(
        { server: cluster.url, certificateAuthority: cluster.ca },
        cluster.token,
      ),
      create: (name, value) => cluster.create(path, configMap(name, value)),
      update: (name, value) => cluster.request('PUT', `${path}/${name}`, configMap(name, value)),
      remove: (name) => cluster.request('DELETE', `${path}/${name}`),
      forget: () => fleet.compact(),
      stop: () => fleet.stop(),
    };
  },
  async 'a simulated API server'() {
    const cluster = await startSimulatedCluster({ name: 'simulated' }, lifetime.signal);
    const put = (name, value) => cluster.put('configmaps', configMap(name, value));
    return {
      source: memberSource({ server: cluster.url }, cluster.token),
      create: put,
      update: put,
      forget: () => cluster.compact(),
      remove: (name) => cluster.remove('configmaps', 'default', name),
    };
  },
  'an etcd with a prefix for each kind': () => etcdBackend(BY_KIND),
  'an etcd with a prefix for each cluster': () => etcdBackend(BY_CLUSTER),
  async 'the embedded database'() {
    const database = openDatabase(scratchFolder(lifetime.signal).folder);
    database.exec('PRAGMA synchronous = OFF');
    const documents = new Documents(database, 'configmaps');
    const put = (name, value) => documents.append(configMap(name, value));
    return {
      source: new DatabaseSource(documents, (name) => `/${name}`, systemClock),
      create: put,
      update: put,
      remove: (name) => documents.append(documents.get(name), true),
      // It keeps every revision, and loses one only to a restored backup.
      forget: () => database.exec('DELETE FROM revisions WHERE sequence > 520'),
    };
  },
};

const describeChange = ({ type, key, bytes }) => `${type} ${key} ${JSON.parse(bytes).data.value}`;

async function take(batches, count) {
  const seen = { changes: [], version: undefined };
  for await (const { changes, version } of batches) {
    seen.changes.push(...changes.map(describeChange));
    seen.version = version ?? seen.version;
    if (seen.changes.length >= count) break;
  }
  return seen;
}

describe.each(Object.keys(BACKENDS))('a source over %s', (name) => {
  let backend;
  const names = Array.from({ length: 520 }, (_, index) => `map-${1000 + index}`);
  beforeAll(async () => {
    backend = await BACKENDS[name]();
    for (let at = 0; at < names.length; at += 20) {
      await Promise.all(names.slice(at, at + 20).map((one) => backend.create(one, 'old')));
    }
  });
  afterAll(() => backend?.stop?.());

  test('lists one version over several pages, and a watch from it misses and repeats nothing', async () => {
    const { source } = backend;
    const pages = source.list(testSignal());
    const first = await pages.next();
    await backend.update(names.at(-1), 'new');
    await backend.remove(names.at(-2));
    await backend.create('zzz', 'added');
    const rest = await take(pages, Infinity);
    expect([...first.value.changes.map(describeChange), ...rest.changes]).toEqual(
      names.map((one) => `ADDED /${one} old`),
    );

    const watched = await take(source.watch(rest.version, testSignal()), 3);
    expect(watched.changes).toEqual([
      `MODIFIED /${names.at(-1)} new`,
      `DELETED /${names.at(-2)} old`,
      'ADDED /zzz added',
    ]);
    expect(Number(await source.latestVersion(testSignal()))).toBeGreaterThanOrEqual(
      Number(watched.version),
    );

    await backend.update('zzz', 'later');
    expect((await take(source.watch(watched.version, testSignal()), 1)).changes).toEqual([
      'MODIFIED /zzz later',
    ]);
  });

  test('says when a version is gone from its history', async () => {
    const version = await backend.source.latestVersion(testSignal());
    for (const value of ['one', 'two', 'three']) await backend.update(names[0], value);
    await backend.forget();
    await expect(take(backend.source.watch(version, testSignal()), 1)).rejects.toMatchObject({
      code: 'expired',
    });
  });

  test('accepts a watch with an empty batch, and ends it with its signal', async () => {
    const stop = new AbortController();
    const watch = backend.source.watch(
      await backend.source.latestVersion(stop.signal),
      stop.signal,
    );
    expect((await watch.next()).value).toEqual({ changes: [], skipped: [] });
    const next = watch.next().then(
      ({ done }) => done,
      () => true,
    );
    stop.abort();
    expect(await next).toBe(true);
  });
});
