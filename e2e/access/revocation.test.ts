import http from 'node:http';
import https from 'node:https';
import { json as readJson } from 'node:stream/consumers';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import { base64, kubeconfigOf, scratchFolder } from '@/e2e/support/kubeconfigs';
import { collectEvents } from '@/e2e/support/product/events';
import { startProduct } from '@/e2e/support/product/product';
import { asUser, behindProxy, grant, may } from '@/e2e/support/product/team';
import { listenUntil } from '@/e2e/support/servers/proxies';
import { startRealFleet } from '@/e2e/support/servers/real-fleet';
import { Role } from '@/lib/access/permissions/rbac/role';
import { RBAC_KINDS } from '@/lib/clusters/default-kinds';
import { roles } from '@/lib/kinds/built-in/access';

const RBAC = 'rbac.authorization.k8s.io';
const API = `/apis/${RBAC}/v1`;
const LISTING = [may(['list'], ['configmaps'])];

/** No decision is reviewed again this soon, so only a watch can have ended it. */
const BY_WATCH = { timeout: 12_000 };
const IN_TIME = { timeout: 30_000 };

/** Spot checks would take longer than 30 s to reach the last of these. */
const MANY = Array.from({ length: 30 }, (_, index) => `team-${10 + index}`);

const lifetime = new AbortController();
const scratch = scratchFolder(lifetime.signal);
/** What the webhook answers, by user. It has no opinion on anyone else. */
const opinions = new Map();
const relays = {};
let fleet, plain, hooked, product;

async function startWebhook() {
  const server = http.createServer(async (request, response) => {
    const review = await readJson(request);
    const status = opinions.get(review.spec.user)?.(review.spec.resourceAttributes);
    response.writeHead(200, { 'content-type': 'application/json' });
    response.end(JSON.stringify({ ...review, status: status ?? { allowed: false } }));
  });
  const cluster = { server: `http://${await listenUntil(server, lifetime.signal)}` };
  const config = parse(kubeconfigOf({ webhook: { cluster, user: {} } }));
  return scratch.write('webhook', JSON.stringify({ ...config, 'current-context': 'webhook' }));
}

/** Relays to a cluster as its admin. From `breakRbac` on, RBAC's watches are `swallowed` or `refused`. */
async function startRelay(cluster) {
  const watches = new Set();
  let fault;
  const server = http.createServer((request, response) => {
    const isRbac = request.url.startsWith(API);
    const isRbacWatch = isRbac && request.url.includes('watch=true');
    if (isRbac && fault === 'refused') return response.writeHead(500).end();
    const headers = { ...request.headers, authorization: `Bearer ${cluster.token}` };
    const options = { method: request.method, headers, ca: cluster.ca };
    const upstream = https.request(cluster.url + request.url, options, (answer) => {
      response.writeHead(answer.statusCode, answer.headers).flushHeaders();
      answer.on('error', () => response.destroy());
      if (isRbacWatch && fault) return;
      answer.pipe(response);
      if (isRbacWatch) watches.add(() => (fault === 'refused' ? response.end() : answer.unpipe()));
    });
    request.pipe(upstream.on('error', () => response.destroy()));
    response.on('error', () => undefined).on('close', () => upstream.destroy());
  });
  return {
    server: `http://${await listenUntil(server, lifetime.signal)}`,
    breakRbac(how) {
      fault = how;
      for (const stop of watches) stop();
    },
  };
}

async function seed(cluster, namespaces) {
  for (const name of namespaces) {
    await cluster.create('/api/v1/namespaces', { metadata: { name } });
    await cluster.create(`/api/v1/namespaces/${name}/configmaps`, { metadata: { name: 'one' } });
  }
}

beforeAll(async () => {
  fleet = await startRealFleet({
    clusters: ['plain', 'hooked'],
    users: ['blind'],
    ownFlags: {
      plain: ['--authorization-mode=Node,RBAC'],
      hooked: [
        '--authorization-mode=Webhook,RBAC',
        `--authorization-webhook-config-file=${await startWebhook()}`,
        '--authorization-webhook-version=v1',
        '--authorization-webhook-cache-authorized-ttl=1ms',
        '--authorization-webhook-cache-unauthorized-ttl=1ms',
      ],
    },
  });
  plain = fleet.cluster('plain');
  hooked = fleet.cluster('hooked');
  await Promise.all([
    fleet.startControllers(plain, ['clusterrole-aggregation']),
    seed(plain, ['red', ...MANY]),
    seed(hooked, ['red', 'blue']),
  ]);
  const rules = [
    may(['list', 'watch'], ['configmaps', 'namespaces', 'rolebindings']),
    may(['create'], ['subjectaccessreviews']),
  ];
  await grant(plain, { subject: { kind: 'User', name: 'blind' }, rules });
  for (const how of ['swallowed', 'refused']) relays[how] = await startRelay(plain);

  const direct = ({ url, ca }, token) => ({
    cluster: { server: url, 'certificate-authority-data': base64(ca) },
    user: { token },
  });
  // Each context has decisions of its own, so the tests do not disturb each other.
  const contexts = {
    plain: direct(plain, plain.token),
    counted: direct(plain, plain.token),
    blind: direct(plain, plain.tokenOf('blind')),
    swallowed: { cluster: { server: relays.swallowed.server }, user: {} },
    refused: { cluster: { server: relays.refused.server }, user: {} },
    allowing: direct(hooked, hooked.token),
    denying: direct(hooked, hooked.token),
    selective: direct(hooked, hooked.token),
  };
  const kubeconfig = scratch.write('kubeconfig', kubeconfigOf(contexts));
  const args = ['--kubeconfig', kubeconfig, '--admin-group', 'admins'];
  product = await startProduct(behindProxy(args));
  const isListed = async (kind) => {
    const { items } = await admin().get('/api/cache');
    const own = items.filter((one) => one.kind === kind && one.state !== 'syncing');
    return own.length === Object.keys(contexts).length;
  };
  for (const kind of RBAC_KINDS) await vi.waitUntil(() => isListed(kind), { timeout: 60_000 });
});

afterAll(async () => {
  await product?.stop();
  await fleet?.stop();
  lifetime.abort();
});

const admin = () => asUser(product, 'admin', ['admins']);
const subjectOf = (name) => ({ apiGroup: RBAC, kind: 'User', name });

/** Opens a table of ConfigMaps, waits until it has so many rows, and returns a reader of that number. */
async function openTable(cluster, user, rows) {
  const path = `/api/rows?kind=configmaps&cluster=${cluster}&q=one&watch=true`;
  const stream = collectEvents((await asUser(product, user).fetch(path)).body);
  const total = () => stream.window?.total;
  await expect.poll(total).toBe(rows);
  return total;
}

async function bindClusterRole(cluster, user, role, namespace) {
  const path = `${API}/namespaces/${namespace}/rolebindings`;
  const roleRef = { apiGroup: RBAC, kind: 'ClusterRole', name: role };
  await cluster.create(path, { metadata: { name: user }, subjects: [subjectOf(user)], roleRef });
  return `${path}/${user}`;
}

async function bindInMany(user) {
  await plain.create(`${API}/clusterroles`, { metadata: { name: user }, rules: LISTING });
  return Promise.all(MANY.map((namespace) => bindClusterRole(plain, user, user, namespace)));
}

const roleOf = (binding) => binding.replace('rolebindings', 'roles');

describe.concurrent('a permission ends', () => {
  test.for(
    ['red', undefined].flatMap((namespace) =>
      Object.entries({
        'binding is deleted': (binding) => ['DELETE', binding],
        'binding names someone else': (binding) => [
          'PATCH',
          binding,
          { subjects: [subjectOf('x')] },
        ],
        'role is deleted': (binding) => ['DELETE', roleOf(binding)],
        'role is narrowed to one name': (binding) => [
          'PATCH',
          roleOf(binding),
          { rules: [may(['list'], ['configmaps'], { resourceNames: ['one'] })] },
        ],
      }).map(([what, change]) => [namespace ? what : `cluster-wide ${what}`, namespace, change]),
    ),
  )('when its %s', async ([user, namespace, change], { expect }) => {
    const binding = await grant(plain, { namespace, subject: subjectOf(user), rules: LISTING });
    const total = await openTable('plain', user, namespace ? 1 : 1 + MANY.length);
    await plain.request(...change(binding));
    await expect.poll(total, BY_WATCH).toBe(0);
  });

  test('when an aggregated ClusterRole loses its rule, and begins when it gains one', async ({
    expect,
  }) => {
    const labels = { 'example.test/aggregate': 'true' };
    const aggregationRule = { clusterRoleSelectors: [{ matchLabels: labels }] };
    await plain.create(`${API}/clusterroles`, { metadata: { name: 'sum' }, aggregationRule });
    await bindClusterRole(plain, 'aggregated', 'sum', 'red');
    const total = await openTable('plain', 'aggregated', 0);
    const metadata = { name: 'part', labels };
    await plain.create(`${API}/clusterroles`, { metadata, rules: LISTING });
    await expect.poll(total).toBe(1);
    await plain.request('PATCH', `${API}/clusterroles/part`, { rules: [may(['list'], ['pods'])] });
    await expect.poll(total, BY_WATCH).toBe(0);
  });

  test.for(['swallowed', 'refused'])('when the watches of RBAC are %s', async (how, { expect }) => {
    const bindings = await bindInMany(how);
    const total = await openTable(how, how, MANY.length);
    relays[how].breakRbac(how);
    await plain.request('DELETE', bindings.at(-1));
    await expect.poll(total, IN_TIME).toBe(MANY.length - 1);
  });

  test('when its role changes, though Fleetglass may not read roles', async ({ expect }) => {
    const subject = subjectOf('unseen');
    const binding = await grant(plain, { namespace: 'red', subject, rules: LISTING });
    const total = await openTable('blind', 'unseen', 1);
    await plain.request('DELETE', roleOf(binding));
    await expect.poll(total, IN_TIME).toBe(0);
    const { items } = await admin().get('/api/clusters');
    expect(items.find(({ name }) => name === 'blind').warnings.join()).toContain(
      `may not watch clusterroles.${RBAC}, so every decision is reviewed again`,
    );
  });

  test('when a webhook stops allowing it', async ({ expect }) => {
    opinions.set('guest', () => ({ allowed: true }));
    const total = await openTable('allowing', 'guest', 2);
    opinions.delete('guest');
    await expect.poll(total, IN_TIME).toBe(0);
  });

  test('when a webhook starts to deny what RBAC allows', async ({ expect }) => {
    await grant(hooked, { subject: subjectOf('barred'), rules: LISTING });
    const total = await openTable('denying', 'barred', 2);
    opinions.set('barred', () => ({ allowed: false, denied: true }));
    await expect.poll(total, IN_TIME).toBe(0);
  });
});

test('a webhook ahead of RBAC is asked about each kind in each namespace', async () => {
  const rules = [may(['list'], ['configmaps', 'rolebindings'])];
  await hooked.create(`${API}/clusterroles`, { metadata: { name: 'both' }, rules });
  for (const namespace of ['red', 'blue']) await bindClusterRole(hooked, 'cy', 'both', namespace);
  opinions.set('cy', ({ resource, namespace }) => ({
    allowed: false,
    denied: resource === 'rolebindings' && namespace === 'red',
  }));
  await openTable('selective', 'cy', 2);
  const query = { kind: 'rolebindings', cluster: 'selective' };
  const { rows } = await asUser(product, 'cy').get('/api/rows', query);
  expect(new Set(rows.map(({ namespace }) => namespace))).toEqual(new Set(['blue']));
});

test('without a webhook, a first overview takes a review for each namespace and each kind', async () => {
  await bindInMany('newcomer');
  await openTable('plain', 'newcomer', MANY.length);
  await openTable('counted', 'newcomer', MANY.length);
  const read = () => asUser(product, 'newcomer').get('/api/overview', { cluster: 'counted' });
  await expect.poll(async () => (await read()).coverage.clusters[0].state).toBe('partial');
  const metrics = await (await admin().fetch('/metrics')).text();
  const reviews = Number(/access_reviews_total\{cluster="counted"\} (\d+)/.exec(metrics)[1]);
  expect(reviews).toBeGreaterThan(MANY.length);
  expect(reviews).toBeLessThan(MANY.length * 4);
});

test('random rules allow what the API server says that they allow', async () => {
  const some = (...values) => fc.subarray(values, { minLength: 1, maxLength: 2 });
  const rule = fc.record({
    verbs: some('list', 'get', '*'),
    apiGroups: some('', 'apps', 'a.example.test', '*'),
    resources: some('pods', 'pods/log', 'pods/*', '*/log', '*', 'Pods'),
    resourceNames: fc.constantFrom([], [], [], ['one'], ['*'], ['']),
  });
  const answers = new Set();
  for (const [at, rules] of fc.sample(fc.array(rule, { maxLength: 3 }), 25).entries()) {
    const user = `random-${at}`;
    await grant(plain, { namespace: 'red', subject: subjectOf(user), rules });
    const role = Role.of(roles.traits.rules({ rules }));
    for (const group of ['', 'a.example.test']) {
      for (const [verb, subresource] of [['list'], ['get'], ['get', 'log']]) {
        const resourceAttributes = { namespace: 'red', verb, group, resource: 'pods', subresource };
        const { status } = await plain.create(
          '/apis/authorization.k8s.io/v1/subjectaccessreviews',
          { spec: { user, resourceAttributes } },
        );
        const action = { verb, subresource, kind: group ? `pods.${group}` : 'pods' };
        expect(role.allows(action), JSON.stringify([rules, action])).toBe(status.allowed);
        answers.add(status.allowed);
      }
    }
  }
  expect(answers.size).toBe(2);
});
