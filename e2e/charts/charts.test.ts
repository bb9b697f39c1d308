import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { startProduct, type Product } from '@/e2e/support/product/product';
import { asUser, behindProxy, PROXY_SECRET } from '@/e2e/support/product/team';
import { startMetricsServer, type MetricsServer } from '@/e2e/support/servers/metrics-server';
import { startPrometheus, type RealPrometheus } from '@/e2e/support/servers/prometheus';
import type { ApiServers, RealCluster } from '@/e2e/support/servers/real-fleet';
import { borrowApiServers } from '@/e2e/support/servers/server-pool';
import { Supervisor } from '@/e2e/support/servers/supervisor';
import { kubeconfigOf, base64 } from '@/e2e/support/kubeconfigs';
import { addObjects, addPrometheusService, addUsers, WEB } from './objects';
import { MIB, seriesOf, type Container } from './series';

const NOW = Math.floor(Date.now() / 1000);
const STORE_TOKEN = 'a-token-for-the-store';

const WEB_APP: Container = {
  pod: WEB,
  cores: 0.2,
  mebibytes: 100,
  throttled: 0.25,
  restarted: [12, 5],
};
const CONTAINERS: Container[] = [
  WEB_APP,
  { ...WEB_APP, scrape: { node: 'n1', job: 'second-scrape' } },
  { pod: WEB, container: 'proxy', cores: 0.1, mebibytes: 20 },
  // cAdvisor's series for the whole pod, and for its pause container.
  { pod: WEB, container: '', cores: 0.3, mebibytes: 120 },
  { pod: WEB, container: 'POD', cores: 5, mebibytes: 5000 },
  { pod: 'web-55f4d8c7b9-xz2w4', cores: 0.5, mebibytes: 300, ran: [70, 30] },
  // The pods of a Deployment web-api, a DaemonSet web-db, a StatefulSet web and a CronJob web.
  ...['web-api-7c9d8f6b54-bcdfg', 'web-db-bcdfg', 'web-0', 'web-29123456-bcdfg'].map((pod) => ({
    pod,
    cores: 2,
    mebibytes: 1000,
    restarted: [8],
    scrape: { instance: 'n2' },
  })),
  { pod: 'plain-7c9d8f6b54-bcdfg', cores: 1, mebibytes: 1, ran: [60, 50] },
  { namespace: 'other', pod: WEB, cores: 1, mebibytes: 50 },
  // A store that two clusters share, with the same pod in both.
  {
    namespace: 'shared',
    pod: WEB,
    cores: 1,
    mebibytes: 11,
    labels: { cluster: 'east' },
    scrape: {},
  },
  {
    namespace: 'shared',
    pod: WEB,
    cores: 1,
    mebibytes: 22,
    labels: { cluster: 'w"1\\' },
    scrape: {},
  },
];

let servers: ApiServers;
let cluster: RealCluster;
let prometheus: RealPrometheus;
let metrics: MetricsServer;
let product: Product;
const files = new Supervisor();

/** Records what arrives, and passes it on to Prometheus. The first segment of the path says who is meant. */
const arrived: { who: string; headers: IncomingMessage['headers']; query: string }[] = [];
const front = createServer(async ({ url, headers }, response: ServerResponse) => {
  const [, who, path] = /^\/(?!api\/)([^/]+)(.*)$/.exec(url!) ?? ['', 'service', url];
  arrived.push({ who, headers, query: new URL(url!, prometheus.url).searchParams.get('query') });
  if (who === 'moved') return response.writeHead(307, { location: `/elsewhere${path}` }).end();
  if (who === 'down') return response.destroy();
  if (who === 'huge') return response.end(Buffer.alloc(3 * MIB, ' '));
  const answer = await fetch(prometheus.url + path);
  response
    .writeHead(answer.status, { 'content-type': 'application/json' })
    .end(await answer.text());
});
const frontPort = () => (front.address() as AddressInfo).port;

/** One API server under several names, each with other settings. */
function settings(): { contexts: string[]; config: string } {
  const at = (who: string) => `http://127.0.0.1:${frontPort()}/${who}`;
  const label = { 'prometheus-url': at('store'), 'prometheus-cluster-label': 'cluster' };
  const token = { 'prometheus-token-file': files.write('token', `${STORE_TOKEN}\n`) };
  const clusters = {
    found: {},
    unfound: { 'prometheus-namespace': 'other' },
    east: { ...label, ...token, 'prometheus-tenant': 'team-a' },
    west: { ...label, 'prometheus-cluster-value': 'w"1\\' },
    alone: { 'prometheus-url': at('alone') },
    'pair-1': { 'prometheus-url': at('pair') },
    'pair-2': { 'prometheus-url': at('pair') },
    moved: { 'prometheus-url': at('moved'), ...token },
    down: { 'prometheus-url': at('down') },
    huge: { 'prometheus-url': at('huge') },
  };
  return { contexts: Object.keys(clusters), config: JSON.stringify({ clusters }) };
}

beforeAll(async () => {
  [servers, prometheus] = await Promise.all([
    borrowApiServers(['real']),
    startPrometheus(CONTAINERS.flatMap((one) => seriesOf(one, NOW))),
    once(front.listen(0, '127.0.0.1'), 'listening'),
  ]);
  cluster = servers.cluster('real');
  await addObjects(cluster);
  await addUsers(cluster);
  await addPrometheusService(cluster, 'monitoring', frontPort());
  await addPrometheusService(cluster, 'a-tenant', frontPort());
  metrics = await startMetricsServer((args, stdin) => cluster.kubectl(args, stdin));
  for (const namespace of ['shop', 'other']) {
    const app = { cpu: 0.125, memory: 96 * MIB };
    metrics.set('pods', namespace, WEB, { containers: { app, proxy: { cpu: 0, memory: MIB } } });
  }

  const { contexts, config } = settings();
  const context = {
    cluster: { server: cluster.url, 'certificate-authority-data': base64(cluster.ca) },
    user: { token: cluster.token },
  };
  const kubeconfig = kubeconfigOf(Object.fromEntries(contexts.map((name) => [name, context])));
  const args = ['--kubeconfig', files.write('kubeconfig', kubeconfig), '--admin-user', 'root'];
  product = await startProduct(behindProxy([...args, '--config', files.write('config', config)]));
  const kinds = () =>
    asUser(product, 'root').get<object>('/api/rows', { kind: 'deployments', wait: 30 });
  await vi.waitFor(
    async () => expect(await kinds()).toMatchObject({ coverage: { complete: true } }),
    60_000,
  );
});

afterAll(async () => {
  await product?.stop();
  await metrics?.stop();
  front.close().closeAllConnections();
  await Promise.all([servers?.stop(), prometheus?.stop(), files.stop()]);
});

const POD = { cluster: 'found', kind: 'pods', namespace: 'shop', name: WEB };
const DEPLOYMENT = { kind: 'deployments', name: 'web' };

const charts = (query: object = {}, user = 'root') =>
  asUser(product, user).get('/api/charts', { ...POD, ...query });

/** Each series' value so many minutes ago, with memory in MiB. Restarts are summed over the range. */
function figures({ times, charts: all, message }, minutesAgo = 2): Record<string, number | null> {
  expect(message).toBe('');
  const place = times.findIndex((time) => time >= (NOW - minutesAgo * 60) * 1000);
  return Object.fromEntries(
    all.flatMap(({ measure, series }) =>
      series.map(({ name, values }) => {
        const value =
          measure === 'restarts' ? values.reduce((sum, one) => sum + one, 0) : values[place];
        return [
          `${measure} ${name}`,
          value && +(value / (measure === 'memory' ? MIB : 1)).toFixed(6),
        ];
      }),
    ),
  );
}

const thresholds = ({ charts: all }) => all.map((chart) => chart.thresholds);

describe('what is charted', () => {
  test("a pod has a series for each container, counted once, and none for the pod's cgroups", async () => {
    const answer = await charts();
    expect(figures(answer)).toEqual({
      'cpu app': 0.2,
      'cpu proxy': 0.1,
      'memory app': 100,
      'memory proxy': 20,
      'throttling app': 25,
      'restarts app': 2,
      'restarts proxy': 0,
    });
    expect(thresholds(answer)[1]).toContainEqual({
      type: 'limit',
      value: 128 * MIB,
      series: 'app',
    });
  });

  test('a Deployment has its past pods and its rollouts, and no pod whose name only begins alike', async () => {
    const answer = await charts(DEPLOYMENT);
    expect(figures(answer)).toMatchObject({
      'cpu Highest pod': 0.3,
      'memory Highest pod': 120,
      'restarts All containers': 2,
    });
    expect(figures(answer, 45)).toMatchObject({
      'memory Highest pod': 300,
      'memory Average pod': 210,
    });
    // One container has no memory limit, so the pod has none.
    expect(thresholds(answer).slice(0, 2)).toEqual([[{ type: 'request', value: 0.3 }], []]);
    expect(answer).toMatchObject({ rollouts: [{ revision: 4, images: ['web:2', 'proxy:1'] }] });
  });

  test('a StatefulSet of the same name has its own pods and its ControllerRevisions', async () => {
    const read = () => charts({ kind: 'sts', name: 'web' });
    await expect.poll(read).toMatchObject({ rollouts: [{ revision: 9 }] });
    expect(figures(await read())).toMatchObject({
      'cpu Average pod': 2,
      'restarts All containers': 1,
    });
  });

  test('a rollback, which creates no revision, is marked from history', async () => {
    await cluster.kubectl(['set', 'image', '--namespace=shop', 'deployment/plain', 'app=web:1']);
    await expect
      .poll(() => charts({ kind: 'deployments', name: 'plain' }))
      .toMatchObject({ rollouts: [{ revision: null, images: ['web:1'] }] });
  });

  test('a namespace and a node have the sums of their containers, whichever label names the node', async () => {
    const sums = async (kind: string, name: string) => {
      const all = figures(await charts({ kind, namespace: '', name }));
      return ['cpu', 'memory', 'restarts'].map((measure) => all[`${measure} All containers`]);
    };
    expect(await sums('namespaces', 'shop')).toEqual([8.3, 4120, 6]);
    expect(await sums('nodes', 'n1')).toEqual([1.3, 170, 2]);
    expect(await sums('nodes', 'n2')).toEqual([8, 4000, 4]);
  });

  test('every range is bounded, reaches the present, and has gaps where nothing was measured', async () => {
    for (const range of ['15m', '1h', '6h', '24h', '7d']) {
      const { times, charts: all } = await charts({ range });
      const { values } = all[1].series[0];
      expect(times.length).toBeLessThanOrEqual(241);
      expect(times.at(-1)).toBeGreaterThan((NOW - 20) * 1000);
      expect([values[0], values.at(-1)]).toEqual([
        /^1[5h]/.test(range) ? 100 * MIB : null,
        100 * MIB,
      ]);
    }
  });

  test('no data, no Prometheus, a broken one and bad input each say so', async () => {
    expect(await charts({ name: 'unscraped' })).toMatchObject({ state: 'no-data', charts: [] });
    expect(await charts({ cluster: 'unfound' })).toMatchObject({
      state: 'no-prometheus',
      message: expect.stringMatching(/found in other\. .*--prometheus-url/),
    });
    await expect(charts({ range: '1y' })).rejects.toThrow(/400.*range must be one of 15m/);
    await expect(charts({ kind: 'services' })).rejects.toThrow(/400.*kind must be one of pods/);
    await expect(charts({ name: 'a"} or up{a="' })).rejects.toThrow('404');
    expect((await charts({ cluster: 'huge' })).message).toContain('over 2 MiB');
    expect((await charts({ cluster: 'down' })).message).toMatch(
      /at http.*\/down: connection reset/,
    );
  });
});

describe('a shared store', () => {
  const shared = (name: string) => charts({ cluster: name, namespace: 'shared' });

  test('gives each cluster its own pod by the cluster label', async () => {
    expect(figures(await shared('east'))['memory app']).toBe(11);
    expect(figures(await shared('west'))['memory app']).toBe(22);
  });

  test.each(['pair-1', 'alone', 'found'])('is refused without that label, in %s', async (name) => {
    expect(await shared(name)).toMatchObject({
      state: 'needs-cluster-label',
      message: expect.stringContaining('--prometheus-cluster-label'),
      charts: [],
    });
  });
});

describe('credentials', () => {
  async function sentFor(query: object, user?: string) {
    arrived.length = 0;
    return { answer: await charts(query, user), requests: [...arrived] };
  }

  test("none arrives at a Service that was found, and a tenant's look-alike is not used", async () => {
    const { answer, requests } = await sentFor({});
    expect(answer).toMatchObject({ state: 'charted', source: 'the Service monitoring/prometheus' });
    requests.push(...(await sentFor({}, 'shop-usage')).requests);
    for (const { who, headers } of requests) {
      expect(who).toBe('service');
      expect(headers['x-forwarded-uri']).toContain('/namespaces/monitoring/');
      expect(Object.keys(headers).join()).not.toMatch(
        /authorization|cookie|impersonate|remote|orgid/,
      );
      for (const secret of [cluster.token, PROXY_SECRET, STORE_TOKEN, 'shop-usage']) {
        expect(JSON.stringify(headers)).not.toContain(secret);
      }
    }
  });

  test('the token and the tenant go to their URL alone, and follow no redirect', async () => {
    const headersIn = async (name: string) =>
      (await sentFor({ cluster: name })).requests[0].headers;
    expect(await headersIn('east')).toMatchObject({
      authorization: `Bearer ${STORE_TOKEN}`,
      'x-scope-orgid': 'team-a',
    });
    expect(await headersIn('alone')).not.toHaveProperty('authorization');
    const { answer, requests } = await sentFor({ cluster: 'moved' });
    expect(answer).toMatchObject({ state: 'failed', message: expect.stringContaining('redirect') });
    expect(requests.map(({ who }) => who)).toEqual(['moved']);
  });

  test('only an admin learns the address and the cause of a failure', async () => {
    const { state, source, message } = await charts({ cluster: 'moved' }, 'shop-usage');
    expect([state, source]).toEqual(['failed', '']);
    expect(message).not.toMatch(/127\.0|redirect/);
  });

  test('nothing is asked for a user who may not read what is charted, or its usage', async () => {
    const refused: [query: object, user: string][] = [
      [{}, 'no-usage'],
      [{ namespace: 'other' }, 'shop-usage'],
      [{ kind: 'namespaces', name: 'other' }, 'shop-usage'],
      [{ kind: 'nodes', name: 'n1' }, 'shop-usage'],
      [DEPLOYMENT, 'no-pods'],
    ];
    for (const [query, user] of refused) {
      const { answer, requests } = await sentFor(query, user);
      expect([answer.state, answer.charts, requests]).toEqual(['forbidden', [], []]);
    }
    await expect(charts({}, 'no-pods')).rejects.toThrow('403');
  });

  test('a user who may not list ReplicaSets gets charts without rollouts, and is told', async () => {
    expect(await charts(DEPLOYMENT, 'shop-usage')).toMatchObject({
      state: 'charted',
      rollouts: [],
      coverage: { complete: false },
    });
  });
});

describe('live usage', () => {
  const usage = (user: string, namespace: string) =>
    asUser(product, user).get('/api/usage', { ...POD, namespace });

  test('the drawer shows it, and earlier samples, only where the user may get pods.metrics.k8s.io', async () => {
    expect((await usage('root', 'other')).state).toBe('measured');
    expect(await usage('shop-usage', 'shop')).toMatchObject({
      state: 'measured',
      consumers: [
        { name: 'app', cpu: { used: 0.125, request: 0.25, limit: null } },
        { cpu: { used: 0 } },
      ],
    });
    for (const [user, namespace] of [
      ['no-usage', 'shop'],
      ['shop-usage', 'other'],
    ]) {
      expect(await usage(user, namespace)).toMatchObject({
        state: 'forbidden',
        consumers: [{ cpu: { used: null }, memory: { used: null } }, {}],
        times: [],
        charts: [],
      });
    }
  });

  test('tables, filters and sums have it only where the user may list pods.metrics.k8s.io', async () => {
    async function seenBy(user: string) {
      const ask = (path: string, query: object) =>
        asUser(product, user).get(path, { kind: 'pods', cluster: 'found', wait: 30, ...query });
      const { rows, coverage } = await ask('/api/rows', {
        fieldColumns: 'cpu',
        sort: 'namespace',
      });
      const { groups } = await ask('/api/groups', { by: 'cluster', sum: 'cpu' });
      return {
        measured: rows.filter(({ cells }) => cells.cpu !== null).map((row) => row.namespace),
        matching: (await ask('/api/rows', { q: 'cpu>100m' })).total,
        sum: groups[0].sums.cpu,
        reasons: coverage.keys?.map(({ reason }) => reason) ?? [],
      };
    }
    const reasons = ['KeyNotPermitted'];
    expect(await seenBy('root')).toEqual({
      measured: ['other', 'shop'],
      matching: 2,
      sum: 0.25,
      reasons: [],
    });
    expect(await seenBy('no-usage')).toEqual({
      measured: [],
      matching: 0,
      sum: undefined,
      reasons,
    });
    expect(await seenBy('shop-usage')).toEqual({
      measured: ['shop'],
      matching: 1,
      sum: 0.125,
      reasons,
    });
  });
});
