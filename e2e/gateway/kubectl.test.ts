import { once } from 'node:events';
import { createServer } from 'node:https';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { run } from '@/e2e/support/commands';
import {
  collectWatch,
  FROM_CLUSTER,
  kubeconfigFrom,
  kubectlWith,
} from '@/e2e/support/product/gateway';
import { kubeconfigOf, scratchFolder } from '@/e2e/support/kubeconfigs';
import { testSignal } from '@/e2e/support/local-fleet';
import { pod } from '@/e2e/support/objects';
import { startProduct } from '@/e2e/support/product/product';
import { borrowApiServers } from '@/e2e/support/servers/server-pool';

/** A context name in the form that EKS uses. */
const WEST = 'arn:aws:eks:west:1:cluster/main';
const PODS = '/api/v1/namespaces/default/pods';
const lifetime = new AbortController();

let fleet, east, west, product, kubectl;
beforeAll(async () => {
  fleet = await borrowApiServers(['east', WEST]);
  east = fleet.cluster('east');
  west = fleet.cluster(WEST);
  for (const cluster of [east, west])
    await cluster.create(PODS, pod('cart', { labels: { app: 'cart' } }));
  const onNode = pod('pay');
  onNode.spec.nodeName = 'node-1';
  await west.create(PODS, onNode);
  await east.kubectl(['create', 'deployment', 'web', '--image=registry.example.com/web:1']);
  product = await startProduct({ args: ['--kubeconfig', fleet.kubeconfig] });
  for (const kind of ['pods', 'deployments']) await product.get('/api/rows', { kind, wait: 60 });
  kubectl = await kubectlWith(await kubeconfigFrom(product), lifetime.signal);
});
afterAll(async () => {
  lifetime.abort();
  await product?.stop();
  await fleet?.stop();
});

const cellsOf = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => line.split(/ {2,}/));
const namesOf = (text) =>
  cellsOf(text)
    .slice(1)
    .map(([name]) => name);
const jsonAt = async (cluster, ...args) =>
  JSON.parse(await cluster.kubectl(['get', ...args, '-ojson']));

test('get shows the whole fleet, in every output form', async () => {
  const age = expect.stringMatching(/^\d+[sm]/);
  expect(cellsOf(await kubectl('get pods -A'))).toEqual([
    ['NAMESPACE', 'NAME', 'CLUSTER', 'READY', 'STATUS', 'RESTARTS', 'AGE'],
    ['default', 'cart', WEST, '0/1', 'Pending', '0', age],
    ['default', 'pay', WEST, '0/1', 'Pending', '0', age],
    ['default', 'cart', 'east', '0/1', 'Pending', '0', age],
  ]);
  expect(cellsOf(await kubectl('get pod pay -owide --show-labels'))[1]).toContain('node-1');
  expect(await kubectl('get pods -oname')).toBe('pod/cart\npod/pay\npod/cart\n');
  expect(await kubectl('get po -ojsonpath={.items[1].spec.nodeName}')).toBe('node-1');
  expect(await kubectl('get po -ocustom-columns=N:.metadata.name --no-headers')).toBe(
    'cart\npay\ncart\n',
  );
  expect(await kubectl('get pod pay -ogo-template={{.kind}}')).toBe('Pod');

  const original = await jsonAt(west, 'pod', 'pay');
  const resourceVersion = expect.stringMatching(
    new RegExp(`^\\w+\\.\\d+\\.${original.metadata.resourceVersion}$`),
  );
  const metadata = { ...original.metadata, resourceVersion, annotations: { [FROM_CLUSTER]: WEST } };
  expect(JSON.parse(await kubectl('get pod pay -ojson'))).toEqual({ ...original, metadata });
  expect(parse(await kubectl('get pods -oyaml')).items[1]).toEqual({ ...original, metadata });
});

test('pages, sorting, selectors, categories and discovery work', async () => {
  expect(await kubectl('get pods --chunk-size=1 -oname')).toBe('pod/cart\npod/pay\npod/cart\n');
  expect(namesOf(await kubectl('get pods --sort-by=.metadata.name'))).toEqual([
    'cart',
    'cart',
    'pay',
  ]);
  expect(namesOf(await kubectl('get pods -l app!=cart'))).toEqual(['pay']);
  expect(namesOf(await kubectl('get pods --field-selector=spec.nodeName=node-1'))).toEqual(['pay']);
  expect(await kubectl('get all -oname')).toContain('deployment.apps/web');
  expect(await kubectl('api-resources --namespaced')).toMatch(
    /^deployments +deploy +apps\/v1 +true +Deployment$/m,
  );
  expect(await kubectl('version')).toMatch(/Server Version: v1\.\d+/);
  expect(await kubectl('explain pod.spec.nodeName')).toContain('FIELD: nodeName');
  expect(await kubectl('describe pod pay')).toMatch(/^Node: +node-1/m);
});

test("describe lists only what is in the described object's cluster", async () => {
  await east.create('/api/v1/nodes', { metadata: { name: 'node-1' } });
  await product.get('/api/rows', { kind: 'nodes', wait: 60 });
  await expect.poll(() => kubectl('get nodes -oname')).toContain('node-1');
  // The pod on a node of that name is west's.
  expect(await kubectl('describe node node-1')).toMatch(/Non-terminated Pods:\s+\(0 in total\)/);
  await east.request('DELETE', '/api/v1/nodes/node-1');
  await expect.poll(() => kubectl('get nodes -oname')).toBe('');
});

test("one cluster's address prints what the cluster itself prints", async () => {
  const withoutAges = (text) => cellsOf(text.replace(/\b\d+[sm](\d+s)?\b/g, 'AGE'));
  for (const kinds of ['pods,deployments,services', 'clusterroles', 'namespaces']) {
    const ours = await kubectl(`--context=fleetglass/east get ${kinds} -owide`);
    const theirs = await east.kubectl(['get', kinds, '-owide']);
    expect(withoutAges(ours)).toEqual(withoutAges(theirs));
  }
});

test('get -w follows every cluster', async () => {
  const watching = kubectl.start(['get', 'configmaps', '-A', '-w', '-l', 'watched']);
  await east.kubectl(['create', 'configmap', 'first']);
  await east.kubectl(['label', 'configmap', 'first', 'watched=1']);
  await expect.poll(() => watching.out).toMatch(/default +first +east/);
  await west.create('/api/v1/namespaces/default/configmaps', {
    metadata: { name: 'second', labels: { watched: '1' } },
  });
  await expect.poll(() => watching.out).toMatch(/default +second +arn:/);
  expect(watching.out.match(/NAMESPACE/g)).toHaveLength(1);
});

test('writes reach the owner, and a name in two clusters is refused with both', async () => {
  expect(await kubectl('label pod pay tier=gold')).toBe('pod/pay labeled\n');
  expect(namesOf(await kubectl('get pods -l tier=gold'))).toEqual(['pay']);
  expect(await kubectl('scale deployment web --replicas=3')).toContain('scaled');
  expect(await kubectl('scale deployment web --current-replicas=3 --replicas=2')).toContain(
    'scaled',
  );
  expect((await jsonAt(east, 'deployment', 'web')).spec.replicas).toBe(2);

  const copy = await kubectl('get deployment web -oyaml');
  expect(await kubectl('replace -f -', copy.replace('replicas: 2', 'replicas: 5'))).toContain(
    'replaced',
  );
  expect(await kubectl('replace -f -', copy)).toContain('the object has been modified');
  const { metadata, spec } = await jsonAt(east, 'deployment', 'web');
  expect([spec.replicas, metadata.annotations?.[FROM_CLUSTER]]).toEqual([5, undefined]);

  for (const command of ['get pod cart', 'delete pod cart']) {
    expect(await kubectl(command)).toContain(`it is in ${WEST}, east`);
  }
  expect(await kubectl('create configmap nowhere')).toContain('choose one cluster');
  expect(await kubectl('delete deployment web')).toContain('deleted');
  expect(await kubectl('get deployment web')).toContain('NotFound');
});

test('commands that assume one cluster are stopped before they do harm', async () => {
  await east.kubectl(['create', 'configmap', 'precious']);
  await east.kubectl(['create', 'deployment', 'logged', '--image=registry.example.com/web:1']);
  await expect.poll(() => kubectl('get cm/precious deploy/logged -oname')).not.toContain('FAILED');
  const copy = await kubectl('get configmap precious -oyaml');
  expect(await kubectl('replace --force -f -', copy)).toContain('needs one cluster');
  expect(await kubectl('drain node-1')).toContain('needs one cluster');
  expect(await kubectl('logs deployment/logged')).toContain('needs one cluster');
  expect(await kubectl('wait pod -l app=cart --for=jsonpath={.kind}=Pod --timeout=1s')).toMatch(
    /^FAILED/,
  );
  expect(await kubectl('wait pod pay --for=jsonpath={.kind}=Pod')).toContain('condition met');

  // The gateway's annotation must not reach the cluster, in a manifest or in a patch.
  expect(await kubectl('apply -f -', `${copy}data: {a: b}\n`)).toContain('configured');
  const value = { [FROM_CLUSTER]: 'east', kept: 'yes' };
  const patch = JSON.stringify([{ op: 'add', path: '/spec/template/metadata/annotations', value }]);
  expect(await kubectl(`patch deployment logged --type=json -p ${patch}`)).toContain('patched');
  const stored = await east.kubectl(['get', 'cm/precious', 'deploy/logged', '-ojson']);
  expect(stored).toMatch(/last-applied.*"kept"/s);
  expect(stored).not.toMatch(/cached-from-cluster|resourceVersion\\?": ?\\?"e/);
});

test("apply, create and Secrets work at one cluster's address", async () => {
  const inWest = (command, stdin) => kubectl(`--context=fleetglass/${WEST} ${command}`, stdin);
  const map = (value) =>
    JSON.stringify({
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: 'applied' },
      data: { value },
    });
  expect(await inWest('apply -f -', map('1'))).toContain('created');
  expect(await inWest('apply -f -', map('1'))).toContain('unchanged');
  expect(await inWest('apply --server-side -f -', map('2'))).toContain('serverside-applied');
  expect((await jsonAt(west, 'configmap', 'applied')).data).toEqual({ value: '2' });
  expect(await inWest('auth whoami')).toContain('admin');
  expect(await inWest('get pods --as=someone')).toContain('impersonation');

  expect(await inWest('create secret generic key --from-literal=word=hunter2')).toContain(
    'created',
  );
  const value = btoa('hunter2');
  expect(await inWest('get secret key -ojsonpath={.data.word}')).toBe(value);
  expect(cellsOf(await kubectl('get secrets'))[1].slice(0, 4)).toEqual([
    'key',
    WEST,
    'Opaque',
    '1',
  ]);
  expect(await kubectl('get secrets -ojsonpath={.items[*].data.word}')).toBe(value);
  expect(await kubectl('get secret key -ojsonpath={.data.word}')).toBe(value);
  const { events } = collectWatch(await product.fetch('/k8s/api/v1/secrets?watch=1'));
  await expect.poll(() => events).toMatchObject([{ object: { data: { word: value } } }]);

  const accounts = '/k8s/clusters/east/api/v1/namespaces/default/serviceaccounts';
  const init = { method: 'POST', headers: { 'content-type': 'application/json' } };
  const create = (name) =>
    product.fetch(accounts, { ...init, body: JSON.stringify({ metadata: { name } }) });
  const { metadata } = await (await create('first')).json();
  const later = collectWatch(
    await product.fetch(`${accounts}?watch=1&resourceVersion=${metadata.resourceVersion}`),
  );
  await create('second');
  await expect
    .poll(() => later.events)
    .toMatchObject([{ object: { metadata: { name: 'second' } } }]);
});

test('logs are followed from the cluster that has the pod', async () => {
  const kubelet = createServer(await fleet.ca.issueServer(['127.0.0.1']), (_, response) =>
    response.write('first line\n'),
  );
  onTestFinished(() => kubelet.close().closeAllConnections());
  await once(kubelet.listen(0, '127.0.0.1'), 'listening');
  const addresses = [{ type: 'InternalIP', address: '127.0.0.1' }];
  const daemonEndpoints = { kubeletEndpoint: { Port: kubelet.address().port } };
  await west.create('/api/v1/nodes', {
    metadata: { name: 'node-1' },
    status: { addresses, daemonEndpoints },
  });
  const following = kubectl.start(['logs', 'pay', '-f']);
  await expect.poll(() => following.out + following.err).toBe('first line\n');
});

test('over TLS kubectl sends its token, and --read-only refuses writes', async () => {
  const scratch = scratchFolder(testSignal());
  const { cert, key } = await fleet.ca.issueServer(['127.0.0.1']);
  const files = [
    '--tls-cert',
    scratch.write('cert', cert + fleet.ca.cert),
    '--tls-key',
    scratch.write('key', key),
  ];
  const secure = await startProduct({
    args: ['--kubeconfig', fleet.kubeconfig, '--read-only', ...files],
  });
  onTestFinished(() => secure.stop());
  const script = `fetch(process.argv[1], { headers: { authorization: 'Bearer ' + process.argv[2] } })
    .then((response) => response.text()).then(console.log)`;
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: scratch.write('ca', fleet.ca.cert) };
  const kubeconfig = await run(
    process.execPath,
    ['-e', script, '--', `${secure.url}/api/kubeconfig`, secure.token],
    { env },
  );
  expect(parse(kubeconfig).clusters[0].cluster.server).toBe(`${secure.url}/k8s`);

  const overTls = await kubectlWith(kubeconfig, testSignal());
  await expect.poll(() => overTls('get pod pay -oname')).toBe('pod/pay\n');
  expect(await overTls('exec pay -- true')).toContain('--read-only');
  expect(await overTls('label pod pay a=b')).toContain('--read-only');
  expect(await overTls('--context=fleetglass/east create configmap no')).toContain('--read-only');
  const { cluster } = parse(kubeconfig).clusters[0];
  const stranger = await kubectlWith(
    kubeconfigOf({ a: { cluster, user: { token: 'wrong' } } }),
    testSignal(),
  );
  expect(await stranger('--context=a get --raw /k8s/api')).toContain('You must be logged in');
  await expect(startProduct({ args: ['--demo', ...files.slice(0, 3), files[1]] })).rejects.toThrow(
    'not a PEM certificate and its key',
  );
});
