import { readdirSync, readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import { act, post } from '@/e2e/support/product/actions';
import { collectEvents } from '@/e2e/support/product/events';
import { clientOf, startProduct } from '@/e2e/support/product/product';
import { healthRule, saveRule } from '@/e2e/support/product/rules';
import { asUser, behindProxy, grant, may, PROXY_SECRET } from '@/e2e/support/product/team';
import { borrowApiServers } from '@/e2e/support/servers/server-pool';
import { source, sourceCrd } from '@/e2e/support/sources';
import { OPERATIONS } from '@/lib/runtime/operations';

/** This word is in the name of every object that the guest may not see, and in no request. */
const HIDDEN = 'zebra';
const SCRAPER = 'the-token-of-the-scraper';
const PUBLIC = ['/signin'];
const POD_RULE = healthRule('pods', 'error(obj.metadata.name)', {
  target: { apiVersion: 'v1', kind: 'Pod' },
});
const CART = { cluster: 'east', kind: 'deployments', namespace: 'vault', name: 'cart' };

let fleet, product, guest, admin;

/** Every route and page under app/, with the methods that it exports. */
const ROUTES = readdirSync('app', { recursive: true, encoding: 'utf8' })
  .filter((file) => /(^|\/)(route\.ts|page\.tsx)$/.test(file))
  .flatMap((file) => {
    const folders = file
      .split('/')
      .slice(0, -1)
      .filter((part) => !part.startsWith('('));
    const path = `/${folders.join('/').replace(/\[+[^/]*\]/g, 'pods')}`;
    const exported = readFileSync(`app/${file}`, 'utf8').match(/\b(GET|POST|PUT|PATCH|DELETE)\b/g);
    return [...new Set(file.endsWith('.tsx') ? ['GET'] : exported)].map((method) => ({
      method,
      path,
    }));
  });

/** Each route is tried with all of these, and takes the parameters that it knows. */
const PROBES = [
  {},
  { kind: 'pods', key: 'name', q: 'health:unknown', owned: 'true' },
  { kind: 'pods', key: 'image', q: 'cluster:east' },
  { kind: 'pods', key: 'label', namespace: 'vault' },
  { kind: 'namespaces', key: 'name' },
  { kind: 'events', key: 'name' },
  { ...CART, key: 'name' },
  { ...CART, namespace: 'shop' },
  { cluster: 'east', kind: 'nodes', name: 'shared' },
  ...[1, 2, 3, 4, 5, 6, 7, 8].map((id) => ({ id })),
];

const bodyOf = (probe) => ({
  ...probe,
  rule: POD_RULE,
  action: { type: 'restart' },
  targets: [probe],
  subscriptions: Object.keys(OPERATIONS)
    .filter((name) => OPERATIONS[name].topic)
    .map((topic) => ({
      topic,
      request: probe,
    })),
});

async function textOf(who, { method, path }, probe) {
  const isPost = method === 'POST';
  const url = isPost ? path : `${path}?${new URLSearchParams(probe)}`;
  const body = isPost ? JSON.stringify(bodyOf(probe)) : undefined;
  const response = await who.fetch(url, { method, body });
  if (!response.headers.get('content-type')?.includes('event-stream')) return response.text();
  const { events } = collectEvents(response.body);
  const answered = () => new Set(events.map(({ data }) => data.id)).size;
  await expect.poll(answered).toBe(bodyOf(probe).subscriptions.length);
  return JSON.stringify(events);
}

async function hideObjects(east) {
  const spec = { nodeName: 'shared', containers: [{ name: 'app', image: `${HIDDEN}:1` }] };
  const labels = { [HIDDEN]: HIDDEN };
  const core = '/api/v1/namespaces/vault';
  const pod = (name, ownerReferences) => ({ metadata: { name, labels, ownerReferences }, spec });
  await east.create(`${core}/pods`, pod(`${HIDDEN}-gone`));
  await east.request('DELETE', `${core}/pods/${HIDDEN}-gone?gracePeriodSeconds=0`);
  const { metadata } = await east.create('/apis/apps/v1/namespaces/vault/deployments', {
    metadata: { name: 'cart' },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
  });
  const owner = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'cart', uid: metadata.uid };
  await east.create(`${core}/pods`, pod(`${HIDDEN}-pod`, [owner]));
  await east.create(`${core}/events`, {
    metadata: { name: `${HIDDEN}-event` },
    involvedObject: { apiVersion: 'v1', kind: 'Pod', namespace: 'vault', name: `${HIDDEN}-pod` },
    type: 'Warning',
    reason: 'Failed',
    message: HIDDEN,
    lastTimestamp: new Date(),
  });
  const ping = source('Ping', `${HIDDEN}-ping`, `com.example.${HIDDEN}`);
  const pings = '/apis/sources.example.com/v1/namespaces/default/pings';
  const {
    metadata: { name },
  } = await east.create(pings, ping);
  await east.request('PATCH', `${pings}/${name}/status`, { status: ping.status });
  await east.create('/api/v1/namespaces', { metadata: { name: HIDDEN } });
}

function until(route, text) {
  const read = async () => JSON.stringify(await admin.get(`/api/${route}`));
  return vi.waitFor(async () => expect(await read()).toContain(text), { timeout: 45_000 });
}

beforeAll(async () => {
  fleet = await borrowApiServers(['east']);
  const east = fleet.cluster('east');
  await east.create('/apis/apiextensions.k8s.io/v1/customresourcedefinitions', sourceCrd('Ping'));
  await east.create('/api/v1/nodes', { metadata: { name: 'shared' } });
  for (const name of ['shop', 'vault'])
    await east.create('/api/v1/namespaces', { metadata: { name } });
  await east.create('/api/v1/namespaces/shop/pods', {
    metadata: { name: 'open-pod' },
    spec: { nodeName: 'shared', containers: [{ name: 'app', image: 'app:1' }] },
  });
  const subject = { kind: 'User', name: 'guest' };
  const rules = [may(['*'], ['*'])];
  await grant(east, { namespace: 'shop', subject, rules });
  await grant(east, { subject, rules: [may(['get', 'list'], ['nodes'])] });
  await grant(east, { subject: { kind: 'Group', name: 'admins' }, rules });
  const args = ['--kubeconfig', fleet.kubeconfig, '--admin-group', 'admins', '--log-level', 'info'];
  product = await startProduct(behindProxy(args, { FLEETGLASS_METRICS_TOKEN: SCRAPER }));
  guest = asUser(product, 'guest');
  admin = asUser(product, 'ada', ['admins']);
  await until('clusters', '"state":"live"');
  await saveRule(admin, POD_RULE);
  await hideObjects(east);
  const pod = { ...CART, kind: 'pods', name: `${HIDDEN}-pod` };
  await act(admin, { type: 'label', labels: { seen: 'yes' } }, [pod]);
  for (const path of ['changes', 'event-types', 'interpreters', 'overview']) {
    await until(path, HIDDEN);
  }
});

afterAll(async () => {
  await product?.stop();
  await fleet?.stop();
});

test('no route answers without credentials, or to a name without the secret', async () => {
  expect(ROUTES.length).toBeGreaterThan(60);
  const strangers = [
    {},
    { 'x-forwarded-user': 'ada', 'x-forwarded-groups': 'admins' },
    { authorization: 'Bearer wrong', 'x-forwarded-user': 'ada' },
    { authorization: `Bearer ${PROXY_SECRET}` },
  ];
  for (const { method, path } of [...ROUTES, { method: 'GET', path: '/k8s/api/v1/pods' }]) {
    for (const headers of strangers) {
      const { status } = await fetch(product.url + path, { method, headers, redirect: 'manual' });
      expect(status, `${method} ${path}`).toBe(PUBLIC.includes(path) ? 200 : 401);
    }
  }
});

test('no route names an object outside the permissions, though many name it to one who may', async () => {
  const reads = ROUTES.filter(({ method }) => method === 'GET' || method === 'POST');
  const gateway = [
    'api/v1/pods',
    'api/v1/namespaces',
    'clusters/east/api/v1/namespaces/vault/pods',
  ];
  const telling = new Set();
  for (const route of [
    ...reads,
    ...gateway.map((one) => ({ method: 'GET', path: `/k8s/${one}` })),
  ]) {
    for (const probe of route.path.startsWith('/api/') ? PROBES : [{}]) {
      expect(
        await textOf(guest, route, probe),
        `${route.path} ${JSON.stringify(probe)}`,
      ).not.toContain(HIDDEN);
      if (telling.has(route.path)) continue;
      if ((await textOf(admin, route, probe)).includes(HIDDEN)) telling.add(route.path);
    }
  }
  const expected = [
    'rows',
    'object',
    'completions',
    'export',
    'search',
    'search/export',
    'overview',
    'graph',
    'changes',
    'changes/object',
    'compare',
    'releases',
    'event-types',
    'event-types/catalogue',
    'interpreters',
    'interpret/preview',
    'audit',
    'stream',
    'logs',
  ];
  expect(expected.filter((one) => !telling.has(`/api/${one}`))).toEqual([]);
  expect((await guest.get('/api/rows', { kind: 'pods' })).rows).toMatchObject([
    { name: 'open-pod' },
  ]);
}, 300_000);

test('every route that changes something is for admins, or is one of a user’s own', async () => {
  const personal = [
    'actions',
    'actions/preview',
    'exec',
    'exec/preview',
    'forwards',
    'terminal/renew',
    'secrets/reveal',
    'interpret/run',
    'interpret/preview',
    'stream',
    'views',
    'overview/mutes',
    'credentials',
    'signout',
    'pods',
  ];
  const changing = ROUTES.filter(
    ({ method, path }) => method !== 'GET' && !personal.includes(path.slice(5)),
  );
  const reading = ['/metrics', '/api/cache', '/api/registries'].map((path) => ({
    method: 'GET',
    path,
  }));
  for (const { method, path } of [...changing, ...reading]) {
    expect((await guest.fetch(path, { method })).status, `${method} ${path}`).toBe(403);
  }
  for (const { path } of reading) expect((await admin.fetch(path)).status).toBe(200);
  const scraper = clientOf(product.url, { authorization: `Bearer ${SCRAPER}` });
  expect(await (await scraper.fetch('/metrics')).text()).toContain(
    'fleetglass_access_reviews_total{',
  );
  expect((await scraper.fetch('/api/clusters')).status).toBe(401);
});

test.each([
  ['system:admin', []],
  [' System:kube-controller-manager', []],
  ['guest', ['devs', ' system:masters']],
])('%j with the groups %j is refused', async (name, groups) => {
  const response = await asUser(product, name, groups).fetch('/api/clusters');
  expect([response.status, await response.text()]).toEqual([
    403,
    expect.stringContaining('reserves'),
  ]);
});

test('a personal credential buys no other, and its revocation closes its streams', async () => {
  const tokenFor = async (who) =>
    parse(await (await who.fetch('/api/kubeconfig')).text()).users[0].user.token;
  const token = await tokenFor(asUser(product, 'kim'));
  const holder = clientOf(product.url, { authorization: `Bearer ${token}` });
  expect(await tokenFor(holder)).toBe(token);
  const stream = collectEvents((await holder.fetch('/api/rows?kind=pods&watch=true')).body);
  const [{ id }] = (await holder.get('/api/credentials')).items;
  const revoke = (who) => who.fetch(`/api/credentials?id=${id}`, { method: 'DELETE' });
  expect([(await revoke(guest)).status, stream.hasEnded]).toEqual([404, false]);
  expect((await revoke(admin)).status).toBe(200);
  await expect.poll(() => stream.hasEnded).toBe(true);
  expect((await holder.fetch('/api/clusters')).status).toBe(401);
});

test('a saved view is its owner’s until it is shared', async () => {
  await post(admin, '/api/views', { name: 'mine', path: '/a' });
  await post(admin, '/api/views', { name: 'ours', path: '/b', shared: true });
  expect((await guest.get('/api/views')).items).toEqual([
    { name: 'ours', path: '/b', shared: true, owner: 'ada' },
  ]);
  expect((await guest.fetch('/api/views?name=ours', { method: 'DELETE' })).status).toBe(404);
  expect((await admin.get('/api/views')).items).toHaveLength(2);
});

test('the log has each request with its id and user, and neither query nor secret', async () => {
  const response = await guest.fetch('/api/kinds?private=query', {
    headers: { 'x-request-id': 'theirs' },
  });
  await response.text();
  const id = response.headers.get('x-request-id');
  const line = () =>
    product
      .output()
      .split('\n')
      .find((one) => one.includes(id));
  await expect.poll(line).toBeDefined();
  expect(JSON.parse(line())).toMatchObject({
    requestId: id,
    forwardedId: 'theirs',
    path: '/api/kinds',
    status: 200,
    user: 'guest',
  });
  expect(product.output()).not.toMatch(new RegExp(`private=|fgc_|${PROXY_SECRET}|${SCRAPER}`));
});

test("a paused cluster's rule errors and a lost one's cause are for admins", async () => {
  const steer = (action) => post(admin, '/api/clusters/actions', { cluster: 'east', action });
  await steer('pause');
  expect(JSON.stringify(await guest.get('/api/interpreters'))).not.toContain(HIDDEN);
  await fleet.cluster('east').kill();
  await steer('resume');
  const CAUSE = 'connection refused';
  await until('clusters', CAUSE);
  const secret = { cluster: 'east', kind: 'secrets', namespace: 'shop', name: 'a', key: 'b' };
  const answersTo = async (who) => [
    await (await who.fetch('/api/clusters')).text(),
    await (await who.fetch('/k8s/clusters/east/version')).text(),
    await (await post(who, '/api/secrets/reveal', secret)).text(),
  ];
  expect((await answersTo(admin)).slice(0, 2)).toEqual(
    Array(2).fill(expect.stringContaining(CAUSE)),
  );
  expect((await answersTo(guest)).join()).not.toContain(CAUSE);
});
