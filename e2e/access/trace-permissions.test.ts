import { expect, test, vi } from 'vitest';
import { LocalFleet, simulate, testSignal } from '@/e2e/support/local-fleet';
import { bind, contextOf, runnerOf } from '@/e2e/support/operations';
import { scopeOf } from '@/lib/access/permissions/cluster-access';
import { EVERYTHING, type Permissions } from '@/lib/access/scope';
import { logsRequest } from '@/lib/api/features/logs';
import { childController } from '@/lib/async/lifetime';
import * as compareOperations from '@/lib/compare/operations';
import type { SimulatedCluster } from '@/lib/demo/simulator';
import { graph } from '@/lib/graph/operations';
import { logs } from '@/lib/logs/operations';

const CART = { kind: 'deployments.apps', namespace: 'shop', name: 'cart' };
const TIMEOUT = { timeout: 20_000 };

function seed(cluster: SimulatedCluster): void {
  const put = (kind: string, name: string, owner?: [kind: string, name: string], rest = {}) => {
    const ownerReferences = owner && [
      { apiVersion: 'apps/v1', kind: owner[0], name: owner[1], uid: owner[1] },
    ];
    const labels = { 'pod-template-hash': '1' };
    cluster.put(kind, {
      metadata: { name, namespace: 'shop', uid: name, labels, ownerReferences },
      ...rest,
    });
  };
  const spec = { containers: [{ name: 'app', image: `cart:${cluster.name}` }] };
  const terminated = { exitCode: 1, reason: 'Error', startedAt: '2026-01-01T00:00:00Z' };
  const containerStatuses = [{ name: 'app', restartCount: 0, state: { terminated } }];
  put('deployments.apps', 'cart', undefined, { spec: { template: { spec } } });
  put('replicasets.apps', 'cart-1', ['Deployment', 'cart']);
  put('pods', 'cart-1-x', ['ReplicaSet', 'cart-1'], { spec, status: { containerStatuses } });
}

async function start() {
  const clusters = await Promise.all([simulate('east'), simulate('west')]);
  clusters.forEach(seed);
  const local = new LocalFleet(clusters);
  const { fleet } = local;
  await vi.waitFor(() => {
    for (const kind of ['pods', 'replicasets.apps', CART.kind]) {
      expect(fleet.caches.find(kind)!.store.table.size).toBe(2);
    }
  }, TIMEOUT);
  return { local, west: clusters[1] };
}

const having = (permissions: Permissions) => ({ id: 'a', isAdmin: true, permissions });

/** Everything, except that this kind may be read in east alone. */
function withoutWest(kind: string): Permissions {
  const east = scopeOf(new Map([['east', { grant: 'all' }]]), 2, '');
  const check = async (cluster, attempt) => ({
    isAllowed: cluster === 'east' || attempt.kind !== kind,
  });
  return { ...EVERYTHING, check, key: kind, of: (asked) => (asked === kind ? east : EVERYTHING) };
}

test('comparisons and the grid show no copy from a cluster where the kind may not be read', async () => {
  const { local } = await start();
  const compare = runnerOf(local, compareOperations.compare);
  const readReleases = runnerOf(local, compareOperations.releases);
  const read = async (permissions: Permissions) => [
    JSON.stringify(await compare(CART, having(permissions))),
    JSON.stringify((await readReleases({}, having(permissions))).rows),
  ];
  for (const answer of await read(EVERYTHING)) expect(answer).toContain('cart:west');
  for (const answer of await read(withoutWest(CART.kind)))
    expect(answer).not.toContain('cart:west');
  const { absent, unread } = await compare(CART, having(withoutWest(CART.kind)));
  expect([absent, unread]).toEqual([[], ['west']]);
});

test('a graph has only the kinds that may be read, and refuses an object that may not', async () => {
  const { local } = await start();
  const readGraph = runnerOf(local, graph, {
    interpreters: { explain: async () => ({ operations: {} }) },
  });
  const read = async (permissions: Permissions) =>
    JSON.stringify(await readGraph({ ...CART, cluster: 'west' }, having(permissions)));
  expect(await read(EVERYTHING)).toContain('"cart-1-x"');
  expect(await read(withoutWest('pods'))).toContain('"cart-1"');
  expect(await read(withoutWest('pods'))).not.toContain('"cart-1-x"');
  await expect(read(withoutWest(CART.kind))).rejects.toMatchObject({ code: 'forbidden' });
});

test("no log is asked for where pods may not be read, and a cluster's refusal is shown", async () => {
  const { local, west } = await start();
  const readLogs = runnerOf(local, logs, {
    streams: { admit: () => childController(testSignal()) },
  });
  const read = (permissions: Permissions) => readLogs(CART, having(permissions));

  const limited = await read(withoutWest('pods'));
  expect(limited.lines.at(-1)).toMatchObject({
    origin: { cluster: 'east' },
    text: expect.stringContaining('level=fatal'),
  });
  expect(JSON.stringify([limited.lines, limited.sources])).not.toContain('west');
  expect(west.requests.filter(({ path }) => path.endsWith('/log'))).toEqual([]);

  west.intercept(({ path }) =>
    path.endsWith('/log') ? { status: 403, message: 'no logs' } : undefined,
  );
  expect((await read(EVERYTHING)).sources).toContainEqual({
    origin: expect.objectContaining({ cluster: 'west' }),
    state: 'failed',
    message: expect.stringContaining('no logs'),
  });
});

test.each([
  ['list its pods', withoutWest('pods')],
  ['read their logs', { ...EVERYTHING, check: async () => ({ isAllowed: false }) }],
])('a followed log ends as forbidden when the permission to %s is lost', async (_, lesser) => {
  const { local } = await start();
  const { topic } = bind(local, logs);
  const permissions = { ...EVERYTHING };
  const caller = { ...having(permissions), user: { name: 'ann', groups: [] } };
  const sink = {
    hasRoom: () => true,
    append({ chunks }) {
      if (chunks.some(({ origin }) => origin.cluster === 'west'))
        Object.assign(permissions, lesser);
    },
  };
  const request = logsRequest.parse({ ...CART, follow: true });
  await expect(topic.subscribe(request, contextOf(caller), sink)).rejects.toMatchObject({
    code: 'forbidden',
    message: expect.stringContaining('no longer'),
  });
});

test('a log that is not followed is withdrawn too when the permission to read it is lost', async () => {
  const { local } = await start();
  const { topic } = bind(local, logs);
  const permissions = { ...EVERYTHING };
  const caller = { ...having(permissions), user: { name: 'ann', groups: [] } };
  const after = [];
  const sink = {
    hasRoom: () => true,
    append({ chunks, status }) {
      after.push(...chunks.map(({ origin, cursor }) => ({ origin, cursor })));
      if (status?.isDone) permissions.check = async () => ({ isAllowed: false });
    },
  };
  for (const more of [() => ({}), () => ({ after, isDone: true })]) {
    const request = logsRequest.parse({ ...CART, ...more() });
    await expect(topic.subscribe(request, contextOf(caller), sink)).rejects.toMatchObject({
      code: 'forbidden',
    });
  }
});
