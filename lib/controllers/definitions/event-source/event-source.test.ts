import { expect, test } from 'vitest';
import { source, TYPES_ANNOTATION } from '@/e2e/support/sources';
import { eventSource } from '.';
import { asGoPrintsUrl } from './derive';

const served = {
  group: 'sources.example.com',
  version: 'v1',
  resource: 'orders',
  kind: 'Order',
  namespaced: true,
};

function shop(changes = {}) {
  const object = source('Order', 'shop');
  object.metadata.uid = '7f3a';
  object.status.ceAttributes = [{ type: 'order.placed', source: 'https://shop.example/orders' }];
  return { ...object, ...changes };
}

/** One reconcile against these EventTypes, which it changes. */
async function reconcile(object, { entries = [], existing = [], version = 'v1beta2' } = {}) {
  const seen = { writes: [], published: undefined };
  await eventSource.reconcile(object.metadata, {
    served,
    crd: {
      annotations: { [TYPES_ANNOTATION]: JSON.stringify(entries) },
      servedVersions: ['v1', 'v1beta1'],
    },
    get: async () => object,
    publish: (_, types) => (seen.published = types),
    owned: {
      served: { group: 'eventing.knative.dev', version, kind: 'EventType' },
      list: async () => [...existing],
      async create(created) {
        seen.writes.push('create');
        existing.push(JSON.parse(JSON.stringify(created)));
        existing.at(-1).metadata.generation = 1;
      },
      async delete(deleted) {
        seen.writes.push('delete');
        existing.splice(existing.indexOf(deleted), 1);
      },
    },
  });
  return seen;
}

test('an event type is named as Knative names it, and the last entry of a type wins', async () => {
  const entries = ['other', 'order'].map((name) => ({
    type: 'order.placed',
    schema: `https://shop.example/${name}.json`,
  }));
  const { published } = await reconcile(shop(), {
    entries: [...entries, { type: 'never.emitted' }],
  });
  expect(published.map(({ name }) => name)).toEqual(['e586e421b298c41c09c422b52859db46']);
});

test.each([
  ['a sink that is only a URI', { spec: { sink: { uri: 'http://example.com' } } }],
  ['no status', { status: undefined }],
  ['attributes of the wrong shape', { status: { ceAttributes: [null, 7, { type: 7 }] } }],
])('a source with %s has none', async (_, changes) => {
  expect(await reconcile(shop(changes))).toEqual({ published: [], writes: [] });
});

test.each(['v1beta1', 'v1beta2', 'v1beta3'])(
  'at %s a second pass writes nothing, whatever the server prunes',
  async (version) => {
    const options = { existing: [], version };
    expect((await reconcile(shop(), options)).writes).toEqual(['create']);
    const { spec } = options.existing[0];
    expect(spec.type ?? spec.attributes[0].value).toBe('order.placed');
    delete spec.reference;
    expect((await reconcile(shop(), options)).writes).toEqual([]);
    const moved = shop({ spec: { sink: { ref: { kind: 'Service', name: 'main' } } } });
    expect((await reconcile(moved, options)).writes).toEqual(['delete', 'create']);
  },
);

test('one whose owner is at a version that is no longer served is replaced', async () => {
  const options = { existing: [] };
  await reconcile(shop(), options);
  const [owner] = options.existing[0].metadata.ownerReferences;
  owner.apiVersion = 'sources.example.com/v1beta1';
  expect((await reconcile(shop(), options)).writes).toEqual([]);
  owner.apiVersion = 'sources.example.com/v1alpha1';
  expect((await reconcile(shop(), options)).writes).toEqual(['delete', 'create']);
});

test("one that Knative's own controller made is left alone, until it is wrong", async () => {
  const options = { existing: [] };
  await reconcile(shop(), options);
  const [made] = options.existing;
  delete made.metadata.annotations;
  made.spec.reference.namespace = 'default';
  expect((await reconcile(shop(), options)).writes).toEqual([]);
  made.spec.description = 'no longer in the annotation';
  expect((await reconcile(shop(), options)).writes).toEqual(['delete', 'create']);
});

test.each([
  ['https://shop.example', 'https://shop.example'],
  [
    'HTTPS://Shop.example:8443/a b/é?x=a b#c d',
    'https://Shop.example:8443/a%20b/%C3%A9?x=a b#c%20d',
  ],
  ['/apis/v1/namespaces/a/pings/b#topic', '/apis/v1/namespaces/a/pings/b#topic'],
  ['arn:aws:sqs:eu-west-1:1:queue', 'arn:aws:sqs:eu-west-1:1:queue'],
  ['http://a b/', ''],
  ['http://host:port/', ''],
  ['/50%', ''],
  ['10.0.0.1:443', ''],
  ['a\nb', ''],
])('the URL %j is printed as %j', (given, printed) => {
  expect(asGoPrintsUrl(given)).toBe(printed);
});
