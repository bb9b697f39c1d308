import { setMaxListeners } from 'node:events';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { contextOf, kubeconfigOf, scratchFolder } from '@/e2e/support/kubeconfigs';
import { testSignal } from '@/e2e/support/local-fleet';
import { collectEvents } from '@/e2e/support/product/events';
import { planReplicas } from '@/e2e/support/product/replicas';
import { healthRule, previewOf } from '@/e2e/support/product/rules';
import { startDemoFleet } from '@/lib/demo/demo-fleet';

const lifetime = new AbortController();
let demo, unsharded;
const sharded = {};

/** Fields that differ between processes even if they hold the same objects. */
const OWN = new Set(['shards', 'since', 'at', 'firstAt', 'id', 'trend', 'histogram', 'gaps']);

function comparable(answer) {
  const text = JSON.stringify(answer, (key, value) => {
    if (OWN.has(key)) return undefined;
    // Sums of fractions depend on their order.
    return typeof value === 'number' ? Number(value.toPrecision(12)) : value;
  });
  return JSON.parse(text);
}

const TIMEOUT = { timeout: 15_000, interval: 100 };

function expectAlike(product, read) {
  return vi.waitFor(async () => {
    const [merged, expected] = (await Promise.all([product, unsharded].map(read))).map(comparable);
    expect(merged).toEqual(expected);
    return merged;
  }, TIMEOUT);
}

async function untilComplete() {
  for (const product of [unsharded, sharded.uid[0], sharded.cluster[0]]) {
    const isComplete = async () => (await product.get('/api/overview')).coverage.complete;
    await vi.waitUntil(isComplete, { timeout: 90_000, interval: 250 });
  }
}

beforeAll(async () => {
  const { signal } = lifetime;
  setMaxListeners(0, signal);
  demo = await startDemoFleet({ clusters: 4, podsPerCluster: 500, animate: false }, signal);
  const contexts = demo.clusters.map(({ cluster }) => [cluster.name, contextOf(cluster)]);
  const file = scratchFolder(signal).write('config', kubeconfigOf(Object.fromEntries(contexts)));
  const start = async (total, ...args) =>
    (await planReplicas(total, [`--kubeconfig=${file}`, ...args], signal)).startAll();
  [[unsharded], sharded.uid, sharded.cluster] = await Promise.all([
    start(1),
    start(3),
    start(2, '--shard-by=cluster'),
  ]);
  await untilComplete();
  return () => lifetime.abort();
});

/** Each question goes to the next replica. */
function readersOf(by) {
  const replica = (turn) => sharded[by][turn % sharded[by].length];
  let turn = 0;
  const alike = (path, query) =>
    expectAlike(replica(turn++), (product) => product.get(path, query));

  return { replica, alike };
}

describe.each(['uid', 'cluster'])('divided by %s', (by) => {
  const { replica, alike } = readersOf(by);

  test('live windows follow the changes as an unsharded one does', async () => {
    const query = 'kind=pods&watch=true&sort=-restarts&limit=40&offset=';
    const open = async (product, offset) =>
      collectEvents(
        (await product.fetch(`/api/rows?${query}${offset}`, { signal: testSignal() })).body,
      );
    const pairs = await Promise.all(
      [0, 1200].map((offset, at) =>
        Promise.all([open(replica(at), offset), open(unsharded, offset)]),
      ),
    );
    for (let round = 0; round < 3; round++) {
      const seen = pairs[0][1].events.length;
      for (let second = 0; second < 10; second++) demo.tick();
      for (const { cluster } of demo.clusters) cluster.comeBack();
      await expect.poll(() => pairs[0][1].events.length).toBeGreaterThan(seen);
      for (const pair of pairs) {
        const shown = () => pair.map(({ window }) => JSON.stringify([window?.total, window?.rows]));
        await expect.poll(() => new Set(shown()).size).toBe(1);
        expect(pair[0].window.rows).toHaveLength(40);
      }
    }
    // The demo's story takes a cluster down, and the next tests need it back.
    await untilComplete();
  });

  test.each([
    { kind: 'pods' },
    { kind: 'pods', offset: 1500, limit: 30, sort: 'node,-name' },
    { kind: 'pods', q: 'health:degraded,progressing', labelColumns: 'app' },
    { kind: 'namespaces' },
    { kind: 'customresourcedefinitions' },
    { kind: 'configmaps', wait: 20 },
  ])('the window %j is the same', async (query) => {
    const { rows, coverage } = await alike('/api/rows', query);
    expect(rows.length).toBeGreaterThan(0);
    expect(coverage.complete).toBe(true);
  });

  test.each([
    ['/api/overview', {}, 'problems'],
    ['/api/search', { q: 'checkout' }, 'items'],
    ['/api/search', { q: 'e', offset: 1500, limit: 20 }, 'items'],
    ['/api/releases', {}, 'rows'],
    ['/api/completions', { kind: 'pods', key: 'image' }, 'items'],
    ['/api/event-types/catalogue', {}, 'entries'],
  ])('%s %j is the same', async (path, query, filled) => {
    expect((await alike(path, query))[filled].length).toBeGreaterThan(0);
  });
});

// A graph starts informers. If it ran before the searches above, only some processes would have
// them.
describe.each(['uid', 'cluster'])('in detail, divided by %s', (by) => {
  const { replica, alike } = readersOf(by);

  test("a warning is filed under its pod's workload, whichever shard has the pod", async () => {
    const query = { kind: 'pods', q: 'workload:Deployment/checkout', limit: 6 };
    const { rows } = await unsharded.get('/api/rows', query);
    for (const { cluster: clusterName, namespace, name, uid } of rows) {
      const { cluster } = demo.clusters.find((one) => one.cluster.name === clusterName);
      const involvedObject = { apiVersion: 'v1', kind: 'Pod', namespace, name, uid };
      const metadata = { name: `${name}.${by}`, namespace };
      cluster.put('events', { metadata, involvedObject, type: 'Warning', reason: `By-${by}` });
    }
    const filed = async () => {
      const { items } = await replica(0).get('/api/changes', { workload: 'Deployment/checkout' });
      return items.filter((item) => JSON.stringify(item).includes(`By-${by}`));
    };
    await expect.poll(filed).toHaveLength(6);
  });

  test('a failed pod of a Job that succeeded is no problem, whichever shards have the two', async () => {
    const { cluster } = demo.clusters[0];
    const namespace = `retries-${by}`;
    for (const [at, type] of ['Failed', ...Array(6).fill('Complete')].entries()) {
      const name = `job-${at}`;
      const status = { conditions: [{ type, status: 'True' }] };
      const { uid } = cluster.put('jobs.batch', { metadata: { name, namespace }, status }).metadata;
      const metadata = {
        name,
        namespace,
        ownerReferences: [{ apiVersion: 'batch/v1', kind: 'Job', name, uid }],
      };
      cluster.put('pods', { metadata, status: { phase: 'Failed' } });
    }
    const read = (path, query) => replica(1).get(path, { ...query, namespace });
    await expect.poll(async () => (await read('/api/rows', { kind: 'pods' })).total).toBe(7);
    await expect
      .poll(async () =>
        (await read('/api/overview')).problems
          .filter((one) => one.namespace)
          .map(({ subject }) => subject),
      )
      .toEqual(['Job/job-0', 'Job/job-0']);
  });

  test('objects, graphs and comparisons are the same', async () => {
    for (const kind of ['deployments.apps', 'pods', 'services', 'nodes', 'ingresses']) {
      const { rows } = await unsharded.get('/api/rows', { kind, limit: 3, sort: 'health' });
      expect(rows).toHaveLength(3);
      for (const { cluster, namespace, name } of rows) {
        await alike('/api/object', { kind, cluster, namespace, name });
        await alike('/api/graph', { kind, cluster, namespace, name });
        await alike('/api/compare', { kind, namespace, name });
      }
    }
  });

  test('usage and charts are the same, with the rollouts that any shard holds', async () => {
    const cluster = 'staging-eu-1';
    const [{ name }] = (await unsharded.get('/api/rows', { kind: 'nodes', cluster })).rows;
    const stalled = { cluster, kind: 'deployments', namespace: 'search', name: 'indexer' };
    for (const place of [0, 1, 2]) {
      const consumers = await expectAlike(replica(place), async (product) => {
        return (await product.get('/api/usage', { cluster, kind: 'nodes', name })).consumers;
      });
      expect(consumers[0].cpu.used).toBeGreaterThan(0);
      expect((await alike('/api/charts', stalled)).rollouts).toHaveLength(1);
    }
  });

  test('each change is recorded once, and a deleted object is found in any shard', async () => {
    const reported = async (product) => {
      const types = 'type=created&type=deleted&type=warning';
      const { items } = await product.get(`/api/changes?${types}&limit=1000`);
      return items.map(({ type, uid }) => `${type} ${uid}`).sort();
    };
    expect((await expectAlike(replica(1), reported)).length).toBeGreaterThan(5);
    const { items } = await replica(0).get('/api/changes', { type: 'deleted' });
    expect(items.length).toBeGreaterThan(0);
    for (const { id, uid } of items) {
      expect((await replica(1).get('/api/changes/object', { id })).object.metadata.uid).toBe(uid);
    }
  });

  test('exports, lists in pages, previews and counts are the same', async () => {
    const text = (path) => async (product) => (await product.fetch(path)).text();
    const csv = await expectAlike(replica(1), text('/api/export?kind=pods&sort=-restarts'));
    expect(csv.split('\n').length).toBeGreaterThan(1900);
    await expectAlike(replica(1), text('/api/search/export?q=checkout'));

    const pages = async (product) => {
      const seen = [];
      for (let token = '', page = 0; token !== undefined; page++) {
        const from = product === unsharded ? unsharded : replica(page);
        const { items, metadata } = await from.get('/k8s/api/v1/pods', {
          limit: 300,
          continue: token,
        });
        seen.push([items.map((item) => item.metadata.uid), metadata.remainingItemCount]);
        token = metadata.continue;
      }
      return seen;
    };
    expect((await expectAlike(replica(0), pages)).length).toBeGreaterThan(5);

    const draft = healthRule('all-ill', 'return false', {
      target: { apiVersion: 'v1', kind: 'Namespace' },
    });
    const counts = async (product) => {
      const { state, judged, changes } = await previewOf(product, draft);
      return [state, judged, changes.map(({ count }) => count)];
    };
    expect((await expectAlike(replica(1), counts))[1]).toBeGreaterThan(10);
    await expectAlike(replica(1), async (product) => {
      const { items } = await product.get('/api/cache');
      return items.map(({ kind, cluster, objects }) => `${kind} ${cluster} ${objects}`).sort();
    });
  });

  test('the logs of a workload are those of its pods in all shards', async () => {
    const [{ namespace, name }] = (
      await unsharded.get('/api/rows', { kind: 'statefulsets', limit: 1 })
    ).rows;
    const sources = async (product) => {
      const log = await product.get('/api/logs', { kind: 'statefulsets', namespace, name });
      return [log.sources.length + log.leftOut, log.containers];
    };
    expect((await expectAlike(replica(1), sources))[0]).toBeGreaterThan(1);
  });

  test('a term that matches nothing in any shard is a mistake, and one that matches in one is not', async () => {
    expect((await replica(0).fetch('/api/search?q=helth:degraded')).status).toBe(400);
    const { cluster } = demo.clusters[0];
    cluster.put('services', { metadata: { name: `only-${by}`, labels: { lone: by } } });
    for (const product of sharded[by]) {
      await expect
        .poll(async () => (await product.get('/api/search', { q: `lone=${by}` })).total)
        .toBe(1);
    }
  });
});
