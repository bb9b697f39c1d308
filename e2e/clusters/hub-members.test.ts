import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { pipeline } from 'node:stream';
import { expect, onTestFinished, test } from 'vitest';
import { createCa } from '@/e2e/support/certificates';
import { placeOf } from '@/e2e/support/product/gateway';
import { base64, contextOf, kubeconfigOf, scratchFolder } from '@/e2e/support/kubeconfigs';
import { simulate, testSignal } from '@/e2e/support/local-fleet';
import { crd, pod } from '@/e2e/support/objects';
import { execIn } from '@/e2e/support/product/sockets';
import { startProduct } from '@/e2e/support/product/product';
import { clustersOf, podsOf } from '@/e2e/support/product/product-views';
import { borrowApiServers } from '@/e2e/support/servers/server-pool';

const CRDS = 'customresourcedefinitions.apiextensions.k8s.io';
const CLUSTERS = 'clusters.cluster.karmada.io';

function clusterCrd() {
  const names = { group: 'cluster.karmada.io', plural: 'clusters', kind: 'Cluster' };
  const definition = crd({ ...names, version: 'v1alpha1' });
  return { ...definition, spec: { ...definition.spec, scope: 'Cluster' } };
}

const member = (name, spec, labels) => ({
  apiVersion: 'cluster.karmada.io/v1alpha1',
  kind: 'Cluster',
  metadata: { name, labels },
  spec,
});
const direct = (name, apiEndpoint) => ({
  apiEndpoint,
  syncMode: 'Push',
  secretRef: { namespace: 'default', name },
});
const secret = (name, token, ca = '') => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name, namespace: 'default' },
  data: { token: base64(token), caBundle: base64(ca) },
});

async function start(context, ...flags) {
  const kubeconfig = scratchFolder(testSignal()).write('config', kubeconfigOf({ hub: context }));
  const product = await startProduct({
    args: ['--kubeconfig', kubeconfig, '--hub', 'hub', ...flags],
  });
  onTestFinished(() => product.stop());
  return product;
}

test("a hub's Cluster objects become clusters, live, and its templates are no workloads", async () => {
  const fleet = await borrowApiServers(['hub', 'real']);
  onTestFinished(() => fleet.stop());
  const hub = fleet.cluster('hub');
  const real = fleet.cluster('real');
  const apply = (object) =>
    expect.poll(() => hub.kubectl(['apply', '-f', '-'], JSON.stringify(object))).toBeTruthy();
  for (const cluster of [hub, real])
    await cluster.kubectl(['create', 'deployment', 'web', '--image=registry.example.com/web']);
  await apply(clusterCrd());
  const product = await start({
    cluster: { server: hub.url, 'certificate-authority-data': base64(hub.ca) },
    user: { token: hub.token },
  });

  const place = { provider: 'metal', region: 'north', zones: ['n1'] };
  await apply(
    member('m1', { ...direct('m1', real.url.replace('https://', '')), ...place }, { env: 'prod' }),
  );
  await expect
    .poll(() => clustersOf(product))
    .toMatchObject({
      m1: { state: 'unreachable', message: expect.stringContaining('default/m1') },
    });
  await apply(secret('m1', real.token, real.ca));
  const labels = { env: 'prod', provider: 'metal', region: 'north', zone: 'n1' };
  await expect.poll(() => clustersOf(product)).toMatchObject({ m1: { state: 'live', labels } });

  const holders = async (query) =>
    (await product.get('/api/rows', { kind: 'deploy', wait: 30, ...query })).facets.cluster;
  expect(await holders({})).toEqual({ m1: 1 });
  expect(await holders({ q: 'cluster-label:region=north' })).toEqual({ m1: 1 });
  expect([await holders({ cluster: 'hub' }), await holders({ q: 'cluster:hub' })]).toEqual([
    { hub: 1 },
    { hub: 1 },
  ]);
  const path = 'apis/apps/v1/namespaces/default/deployments';
  expect(placeOf(await product.get(`/k8s/${path}/web`))).toBe('m1/web');
  expect((await product.get(`/k8s/${path}`)).items.map(placeOf)).toEqual(['m1/web']);
  expect((await product.get(`/k8s/clusters/hub/${path}`)).items.map(placeOf)).toEqual(['hub/web']);
  expect(JSON.stringify(await clustersOf(product)) + product.output()).not.toContain(real.token);

  await hub.kubectl(['delete', CLUSTERS, 'm1']);
  await expect.poll(async () => Object.keys(await clustersOf(product))).toEqual(['hub']);
});

test('a rotated token is picked up without a new list, and members outlive their hub', async () => {
  const ca = await createCa();
  const hub = await simulate('hub');
  const m1 = await simulate('m1', { tls: await ca.issueServer(['127.0.0.1']) });
  hub.put(CRDS, clusterCrd());
  hub.put('secrets', secret('m1', m1.token, ca.cert));
  hub.put(CLUSTERS, member('m1', direct('m1', m1.url)));
  m1.put('pods', pod('first'));
  const product = await start(contextOf(hub));
  await expect.poll(async () => Object.keys(await clustersOf(product))).toEqual(['hub', 'm1']);
  await expect.poll(() => podsOf(product, 'm1')).toEqual(['first']);

  hub.put('secrets', secret('m1', 'rotated', ca.cert));
  m1.token = 'rotated';
  m1.cutWatches();
  m1.put('pods', pod('second'));
  await expect.poll(() => podsOf(product, 'm1')).toEqual(['first', 'second']);
  expect(
    m1.requests.filter(({ path, query }) => path.endsWith('/pods') && query.get('limit') === '500'),
  ).toHaveLength(1);

  hub.put('secrets', secret('successor', 'moved', ca.cert));
  hub.put(CLUSTERS, member('m1', direct('successor', m1.url)));
  hub.remove('secrets', 'default', 'm1');
  m1.token = 'moved';
  m1.cutWatches();
  m1.put('pods', pod('moved'));
  await expect.poll(() => podsOf(product, 'm1')).toContain('moved');

  hub.goDown();
  await expect
    .poll(async () => (await product.get('/api/clusters')).warnings.join())
    .toContain('may be out of date');
  m1.put('pods', pod('third'));
  await expect.poll(() => podsOf(product, 'm1')).toHaveLength(4);
});

test("while a hub's members cannot be listed, no answer passes as complete", async () => {
  const hub = await simulate('hub');
  hub.put(CRDS, clusterCrd());
  hub.intercept(({ kindId }) => (kindId === CLUSTERS ? { status: 403 } : undefined));
  const product = await start(contextOf(hub));
  await expect
    .poll(async () => (await product.get('/api/rows', { kind: 'pods' })).coverage)
    .toMatchObject({
      complete: false,
      clusters: [{ name: 'members of hub', state: 'unreachable' }],
    });
  expect((await product.fetch('/k8s/api/v1/pods')).status).toBe(503);
});

test.each([
  ['pulls its work', { syncMode: 'Pull' }, []],
  ['has a Secret that may not be read', direct('closed', 'https://127.0.0.1:1'), []],
  ['is asked for that way', direct('m1', 'https://127.0.0.1:1'), ['--hub-members', 'proxy']],
])("a member that %s is reached through the hub's proxy", async (_, spec, flags) => {
  const hub = await simulate('hub');
  const m1 = await simulate('m1');
  m1.token = hub.token;
  const PROXY = '/apis/cluster.karmada.io/v1alpha1/clusters/m1/proxy';
  const forward = ({ url, method, headers }) =>
    request(url.startsWith(PROXY) ? m1.url + url.slice(PROXY.length) : hub.url + url, {
      method,
      headers,
    });
  const front = createServer((incoming, outgoing) => {
    const forwarded = forward(incoming).on('response', (answer) => {
      outgoing.writeHead(answer.statusCode, answer.headers).flushHeaders();
      answer.on('error', () => outgoing.destroy()).pipe(outgoing);
    });
    incoming.pipe(forwarded.on('error', () => outgoing.destroy()));
  });
  front.on('upgrade', (incoming, client) =>
    forward(incoming)
      .on('upgrade', ({ headers }, socket, head) => {
        const fields = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
        client.write(`HTTP/1.1 101 Switching Protocols\r\n${fields.join('')}\r\n`);
        socket.unshift(head);
        pipeline(client, socket, client, () => undefined);
      })
      .end(),
  );
  onTestFinished(() => front.close().closeAllConnections());
  await once(front.listen(0, '127.0.0.1'), 'listening');
  hub.put(CRDS, clusterCrd());
  hub.put('secrets', secret('m1', 'unused'));
  hub.put(CLUSTERS, member('m1', spec));
  hub.intercept(({ path }) => (path.endsWith('/secrets/closed') ? { status: 403 } : undefined));
  m1.put('pods', { ...pod('behind'), status: { phase: 'Running' } });
  const product = await start(
    { ...contextOf(hub), cluster: { server: `http://127.0.0.1:${front.address().port}` } },
    ...flags,
  );
  await expect.poll(() => podsOf(product, 'm1')).toEqual(['behind']);
  const targets = [{ cluster: 'm1', namespace: 'default', name: 'behind' }];
  expect(await execIn(product, { command: ['hostname'], targets })).toMatchObject([
    { stdout: 'behind\n' },
  ]);
});
