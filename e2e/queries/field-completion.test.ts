import { beforeAll, expect, test, vi } from 'vitest';
import { crd, pod } from '@/e2e/support/objects';
import { planReplicas } from '@/e2e/support/product/replicas';
import { asUser, grant, may } from '@/e2e/support/product/team';
import { borrowApiServers } from '@/e2e/support/servers/server-pool';

const lifetime = new AbortController();
const WIDGETS = 'widgets.example.test';
let ann;
let bob;

/** The answer once the schema and the objects are in. */
async function fields(kind, prefix) {
  let answer;
  await expect
    .poll(async () => {
      answer = await ann.get('/api/fields', { kind, prefix });
      return answer.schema === 'read' && answer.sampled > 0;
    })
    .toBe(true);
  return answer;
}

const pathsOf = ({ items }) => items.map(({ path }) => path);

beforeAll(async () => {
  const fleet = await borrowApiServers(['east']);
  const east = fleet.cluster('east');
  const definition = crd({ group: 'example.test', plural: 'widgets', kind: 'Widget' });
  const size = { type: 'integer', description: 'How large it is. In inches.' };
  const extra = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
  definition.spec.versions[0].schema.openAPIV3Schema = {
    type: 'object',
    properties: { spec: { type: 'object', properties: { size, extra } } },
  };
  await east.create('/apis/apiextensions.k8s.io/v1/customresourcedefinitions', definition);
  for (const namespace of ['shop', 'vault']) {
    await east.create('/api/v1/namespaces', { metadata: { name: namespace } });
    for (let index = 0; index < 8; index++) {
      const one = pod(`${namespace}-${index}`, { namespace });
      one.metadata.annotations = { [`example.test/${namespace}-${index}`]: namespace };
      await east.create(`/api/v1/namespaces/${namespace}/pods`, one);
    }
  }
  await east.create('/api/v1/namespaces/shop/secrets', {
    metadata: { name: 'login' },
    stringData: { password: 'hunter2' },
  });
  await east.kubectl(['wait', '--for=condition=Established', `crd/${WIDGETS}`]);
  await east.create('/apis/example.test/v1/namespaces/shop/widgets', {
    apiVersion: 'example.test/v1',
    kind: 'Widget',
    metadata: { name: 'one' },
    spec: { extra: { colours: ['red'] } },
  });
  await vi.waitFor(
    () => east.kubectl(['get', '--raw', '/openapi/v3/apis/example.test/v1']),
    30_000,
  );
  const reading = may(['get', 'list', 'watch'], ['pods', 'secrets', 'widgets']);
  const rules = [{ ...reading, apiGroups: ['', 'example.test'] }];
  await grant(east, { namespace: 'shop', subject: { kind: 'User', name: 'ann' }, rules });
  const args = [`--kubeconfig=${fleet.kubeconfig}`, '--auth=proxy'];
  const [product] = await (await planReplicas(2, args, lifetime.signal)).startAll();
  ann = asUser(product, 'ann');
  bob = asUser(product, 'bob');
  return async () => {
    lifetime.abort();
    await fleet.stop();
  };
});

test("a built-in kind's fields come from the schema, with examples from its objects", async () => {
  expect((await fields('po', '.spec.restartP')).items[0]).toEqual({
    path: '.spec.restartPolicy',
    type: 'string',
    description: 'Restart policy for all containers within the pod.',
    example: 'Always',
    isSeen: true,
  });
  expect((await fields('pods', '.privil')).items[0]).toMatchObject({
    path: '.spec.containers[*].securityContext.privileged',
    type: 'boolean',
    isSeen: false,
  });
});

test('a custom kind has the fields of its CRD, and those that only its objects have', async () => {
  expect((await fields(WIDGETS, '.spec.si')).items).toMatchObject([
    { path: '.spec.size', type: 'number', description: 'How large it is.', example: null },
  ]);
  expect((await fields(WIDGETS, '.spec.extra.')).items).toMatchObject([
    { path: '.spec.extra.colours[*]', type: 'string', example: 'red' },
  ]);
});

test('the sample has objects of every shard, and none that the user may not list', async () => {
  const keys = Array.from(
    { length: 8 },
    (_, n) => `.metadata.annotations.example\\.test/shop-${n}`,
  );
  await expect
    .poll(async () => pathsOf(await fields('pods', '.metadata.annotations.')))
    .toEqual(keys);
  const refused = await bob.get('/api/fields', { kind: 'pods', prefix: '.' });
  expect(refused).toMatchObject({ items: [], sampled: 0, schema: 'none' });
  expect(refused.coverage.clusters).toMatchObject([{ state: 'forbidden' }]);
});

test("a Secret's values are never offered", async () => {
  const top = pathsOf(await fields('secrets', '.'));
  expect(top).toContain('.type');
  expect(top.filter((path) => /^\.(data|stringData)/.test(path))).toEqual([]);
  for (const prefix of ['.data.', '.stringData.', '.passw']) {
    expect(pathsOf(await fields('secrets', prefix))).toEqual([]);
  }
});

test('a prefix without its dot is refused', async () => {
  const response = await ann.fetch('/api/fields?kind=pods&prefix=spec');
  expect(response.status).toBe(400);
  expect((await response.json()).error.message).toContain('must begin with a dot');
});
