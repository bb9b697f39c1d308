import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { kubeconfigOf, base64, scratchFolder } from '@/e2e/support/kubeconfigs';
import { testSignal } from '@/e2e/support/local-fleet';
import { crd } from '@/e2e/support/objects';
import { post } from '@/e2e/support/product/actions';
import { startProduct } from '@/e2e/support/product/product';
import { healthRule, saveRule, widget, WIDGETS } from '@/e2e/support/product/rules';
import { grant, may } from '@/e2e/support/product/team';
import { startRealFleet } from '@/e2e/support/servers/real-fleet';
import { source, SOURCE_LABEL, sourceCrd, TYPES_ANNOTATION } from '@/e2e/support/sources';

const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
const EVENT_TYPES = '/apis/eventing.knative.dev/v1beta2/namespaces/default/eventtypes';

/** It defaults the sink's namespace, as Knative's webhook does. */
function eventTypeCrd() {
  const names = { group: 'eventing.knative.dev', plural: 'eventtypes', kind: 'EventType' };
  const definition = crd({ ...names, version: 'v1beta2' });
  const open = (properties) => ({
    type: 'object',
    'x-kubernetes-preserve-unknown-fields': true,
    properties,
  });
  const reference = open({ namespace: { type: 'string', default: 'defaulted' } });
  const [version] = definition.spec.versions;
  version.schema.openAPIV3Schema = open({ spec: open({ reference }) });
  definition.spec.versions.push({ ...version, name: 'v1beta3', storage: false });
  return definition;
}

let fleet, east, west;
beforeAll(async () => {
  fleet = await startRealFleet({
    clusters: ['east', 'west'],
    users: ['reader', 'writer'],
    apiServerFlags: ['--enable-admission-plugins=OwnerReferencesPermissionEnforcement'],
  });
  east = fleet.cluster('east');
  west = fleet.cluster('west');
  // The garbage collector finds later CRDs only at its next discovery.
  for (const definition of [eventTypeCrd(), sourceCrd('Order', {})])
    await install(east, definition);
  await fleet.startControllers(east, ['garbagecollector']);
});
afterAll(() => fleet?.stop());

async function install(cluster, definition) {
  await cluster.create(CRDS, definition);
  await cluster.kubectl(['wait', '--for=condition=Established', `crd/${definition.metadata.name}`]);
}

const apply = (cluster, object) =>
  expect.poll(() => cluster.kubectl(['apply', '-f', '-'], JSON.stringify(object))).toBeTruthy();

async function patchCrd(cluster, name, patch) {
  expect((await cluster.request('PATCH', `${CRDS}/${name}`, patch)).status).toBe(200);
}

const annotated = (text) => ({ metadata: { annotations: { [TYPES_ANNOTATION]: text } } });
const labelled = (key, value) => ({ metadata: { labels: { [key]: value } } });

function kubeconfigAs(user, real) {
  const cluster = { server: real.url, 'certificate-authority-data': base64(real.ca) };
  const contexts = { [real.name]: { cluster, user: { token: real.tokenOf(user) } } };
  return scratchFolder(testSignal()).write('config', kubeconfigOf(contexts));
}

async function start(flags = [], kubeconfig = fleet.kubeconfig) {
  const product = await startProduct({ args: ['--kubeconfig', kubeconfig, ...flags] });
  onTestFinished(() => product.stop());
  const itemsOf = async (path) => (await product.get(path)).items;
  return {
    product,
    instances: async (name) =>
      (await itemsOf('/api/controllers')).filter(({ crd }) => crd === name),
    types: async (id) =>
      (await itemsOf('/api/event-types')).filter(({ emitter }) => emitter.id === id),
    cached: async (id) => (await itemsOf('/api/cache')).filter(({ kind }) => kind === id),
  };
}

/** How many watches of a resource the API server has open, by version. */
async function watchesOf(cluster, resource) {
  const { text } = await cluster.request('GET', '/metrics');
  const line = new RegExp(
    `^apiserver_longrunning_requests.*resource="${resource}".*version="(\\w+)"} ([1-9]\\d*)`,
    'gm',
  );
  return Object.fromEntries(
    [...text.matchAll(line)].map(([, version, count]) => [version, Number(count)]),
  );
}

test('controllers and event types follow a CRD through its life, in that cluster alone', async () => {
  const PINGS = 'pings.sources.example.com';
  const { product, instances, types } = await start();
  await install(west, sourceCrd('Ping', {}));
  await apply(west, source('Ping', 'unlabelled', 'tick'));
  const definition = sourceCrd('Ping');
  const [v1] = definition.spec.versions;
  const old = { ...v1, name: 'v1alpha1', storage: false };
  definition.spec.versions.push(old);
  await install(east, definition);
  const running = (version) => [
    { controller: 'event-source', cluster: 'east', state: 'running', version },
  ];
  await expect.poll(() => instances(PINGS)).toMatchObject(running('v1'));

  await apply(east, source('Ping', 'clock', 'tick', ''));
  const tick = { cluster: 'east', namespace: 'default', type: 'tick', source: '/sources/clock' };
  await expect.poll(() => types(PINGS)).toMatchObject([{ ...tick, schema: '', description: '' }]);
  await expect
    .poll(() => product.get('/api/event-types/catalogue', { q: 'CLOCK' }))
    .toMatchObject({ entries: [{ type: 'tick', clusters: ['east'], lacking: ['west'] }] });

  const described = { schema: 'https://example.com/tick.json', description: 'A second passed' };
  await patchCrd(east, PINGS, annotated(JSON.stringify([{ type: 'tick', ...described }])));
  await expect.poll(() => types(PINGS)).toMatchObject([described]);
  await patchCrd(east, PINGS, annotated('[{'));
  await expect.poll(() => types(PINGS)).toMatchObject([{ ...tick, description: '' }]);
  await expect
    .poll(() => instances(PINGS))
    .toMatchObject([{ state: 'running', message: expect.stringContaining(TYPES_ANNOTATION) }]);

  const setVersions = (...versions) => patchCrd(east, PINGS, { spec: { versions } });
  await setVersions({ ...v1, storage: false }, { ...old, storage: true });
  await expect.poll(() => instances(PINGS)).toMatchObject(running('v1alpha1'));
  await expect.poll(() => watchesOf(east, 'pings')).toEqual({ v1alpha1: 1 });
  expect(await types(PINGS)).toMatchObject([tick]);
  await setVersions({ ...v1, storage: false }, { ...old, storage: true, served: false });
  await expect.poll(() => instances(PINGS)).toMatchObject(running('v1'));
  await setVersions({ ...v1, served: false }, { ...old, served: false });
  await expect
    .poll(() => instances(PINGS))
    .toMatchObject([{ state: 'failing', message: 'the CRD serves no version' }]);
  await setVersions(v1, old);
  await expect.poll(() => types(PINGS)).toMatchObject([tick]);

  await patchCrd(east, PINGS, labelled(SOURCE_LABEL, null));
  await expect.poll(async () => [await instances(PINGS), await types(PINGS)]).toEqual([[], []]);
  await expect.poll(() => watchesOf(east, 'pings')).toEqual({});
  await patchCrd(east, PINGS, labelled(SOURCE_LABEL, 'true'));
  await expect.poll(() => types(PINGS)).toHaveLength(1);
  await east.request('DELETE', `${CRDS}/${PINGS}`);
  await expect.poll(async () => [await instances(PINGS), await types(PINGS)]).toEqual([[], []]);
  expect(await watchesOf(west, 'pings')).toEqual({});
});

test('written EventTypes follow their source, are written once, and go with it', async () => {
  const ORDERS = 'orders.sources.example.com';
  const written = async () => (await east.request('GET', EVENT_TYPES)).json.items;
  const ours = async () => (await written()).filter(({ metadata }) => metadata.name !== 'theirs');
  const theirs = await east.create(EVENT_TYPES, {
    apiVersion: 'eventing.knative.dev/v1beta2',
    kind: 'EventType',
    spec: { type: 'other' },
    metadata: { name: 'theirs', labels: { 'eventing.knative.dev/sourceName': 'shop' } },
  });
  await patchCrd(east, ORDERS, labelled(SOURCE_LABEL, 'true'));
  await apply(east, source('Order', 'shop', 'placed', 'paid'));
  const reading = await start(['--write-event-types', '--read-only']);
  await expect.poll(() => reading.types(ORDERS)).toHaveLength(2);
  await reading.product.stop();
  expect(await ours()).toEqual([]);

  const rules = [may(['list', 'watch'], ['*']), may(['create', 'delete'], ['eventtypes'])];
  await grant(east, { subject: { kind: 'User', name: 'writer' }, rules });
  const kubeconfig = kubeconfigAs('writer', east);
  const { product, instances, types } = await start(['--write-event-types'], kubeconfig);
  await expect.poll(ours).toHaveLength(2);
  const first = await ours();
  expect(first.map(({ metadata }) => metadata.name)).toEqual(
    (await types(ORDERS)).map(({ name }) => name).sort(),
  );
  expect(first[0]).toMatchObject({
    metadata: {
      labels: { 'eventing.knative.dev/sourceName': 'shop' },
      ownerReferences: [{ kind: 'Order', name: 'shop', controller: true }],
    },
    spec: { source: '/sources/shop', reference: { name: 'main', namespace: 'defaulted' } },
  });

  // A change that affects no EventType shows when the second pass has ended.
  const isIdle = { state: 'running', queueDepth: 0, errors: 0 };
  await post(product, '/api/controllers/restart', {
    controller: 'event-source',
    cluster: 'east',
    crd: ORDERS,
  });
  await apply(east, source('Order', 'marker', 'marked'));
  await expect.poll(ours).toHaveLength(3);
  await expect.poll(() => instances(ORDERS)).toMatchObject([isIdle]);
  await east.kubectl(['delete', ORDERS, 'marker']);
  await expect.poll(ours).toEqual(first);

  const descriptions = async () => (await ours()).map(({ spec }) => spec.description ?? '').sort();
  await patchCrd(east, ORDERS, annotated('[{"type": "paid", "description": "Money came"}]'));
  await expect.poll(descriptions).toEqual(['', 'Money came']);
  await patchCrd(east, ORDERS, annotated(null));
  await expect.poll(descriptions).toEqual(['', '']);
  await apply(east, source('Order', 'shop', 'placed'));
  await expect.poll(ours).toMatchObject([{ spec: { type: 'placed' } }]);
  await east.request('DELETE', `${EVENT_TYPES}/${(await ours())[0].metadata.name}`);
  await expect.poll(ours).toHaveLength(1);

  await east.kubectl(['delete', ORDERS, 'shop', '--cascade=foreground']);
  await expect.poll(written).toEqual([theirs]);
  expect(await (await product.fetch('/metrics')).text()).toContain(
    `fleetglass_controller_state{controller="event-source",cluster="east",crd="${ORDERS}",version="v1",state="running"} 1`,
  );
});

test('a forbidden list fails its own instance, which starts once it is allowed', async () => {
  const allow = async (name, resource) => {
    await west.kubectl([
      'create',
      'clusterrole',
      name,
      '--verb=list,watch',
      `--resource=${resource}`,
    ]);
    await west.kubectl([
      'create',
      'clusterrolebinding',
      name,
      `--clusterrole=${name}`,
      '--user=reader',
    ]);
  };
  const OPEN = 'opens.sources.example.com';
  const CLOSED = 'closeds.sources.example.com';
  for (const kind of ['Open', 'Closed']) {
    await install(west, sourceCrd(kind));
    await apply(west, source(kind, 'one', 'seen'));
  }
  await allow('first', `crd,${OPEN}`);
  const { product, instances, types } = await start([], kubeconfigAs('reader', west));

  await expect
    .poll(() => instances(CLOSED))
    .toMatchObject([{ state: 'failing', message: expect.stringContaining('forbidden') }]);
  await expect.poll(() => types(OPEN)).toHaveLength(1);
  expect((await product.get('/api/event-types')).coverage.complete).toBe(false);
  await allow('second', CLOSED);
  await expect.poll(() => types(CLOSED)).toHaveLength(1);
  await expect
    .poll(async () => (await product.get('/api/event-types')).coverage.complete)
    .toBe(true);
});

test('a rule or a label keeps a kind cached and evaluated while no page shows it', async () => {
  const KIND = 'widgets.example.com';
  await install(west, crd(WIDGETS));
  await apply(west, widget('big', 50));
  const { product, instances, cached } = await start();
  await saveRule(product, healthRule('small', 'return obj.spec.size < 10'));
  await expect
    .poll(() => instances(KIND))
    .toMatchObject([{ controller: 'tracking', cluster: 'west', state: 'running' }]);
  await expect
    .poll(async () => (await product.get('/api/interpreters')).items)
    .toMatchObject([{ objects: 1, millisecondsPerCall: expect.any(Number) }]);

  await product.fetch('/api/interpreters/small', { method: 'DELETE' });
  await expect.poll(async () => [await instances(KIND), await cached(KIND)]).toEqual([[], []]);
  await patchCrd(west, KIND, labelled('fleetglass.io/track', 'true'));
  await expect.poll(() => cached(KIND)).toMatchObject([{ cluster: 'west', objects: 1 }]);
});
