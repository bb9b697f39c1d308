import { expect, test } from 'vitest';
import { configOf } from '@/e2e/support/local-fleet';
import { eventually, MemoryFleet, pass, simulate } from '@/e2e/support/memory-fleet';
import { pod } from '@/e2e/support/objects';

const LIST_PODS = { verbs: ['list'], apiGroups: [''], resources: ['pods'] };

/** A cluster in which pods may be read only in `readable`. With '' in it, they may be read in all. */
function start(readable, { mayListNamespaces = true, namespace, namespaces } = {}) {
  const rulesIn = (name) => (readable.has(name) ? [LIST_PODS] : []);
  const cluster = simulate('a', { rulesIn });
  const addNamespace = (name) => {
    cluster.put('namespaces', { metadata: { name } });
    cluster.put('pods', pod(name, { namespace: name }));
  };
  ['one', 'two', 'three', 'closed'].forEach(addNamespace);
  cluster.intercept((request) => {
    const isForbidden =
      request.kindId === 'pods'
        ? !readable.has('') && !readable.has(request.namespace)
        : request.kindId === 'namespaces' && !mayListNamespaces;
    return isForbidden ? { status: 403 } : undefined;
  });
  const config = { ...configOf(cluster), namespaces };
  config.apiServer.namespace = namespace;
  return { cluster, addNamespace, local: new MemoryFleet([config]) };
}

test("where namespaces cannot be listed, the context's and the configured ones are used", async () => {
  const { local } = start(new Set(['one', 'two', 'three']), {
    mayListNamespaces: false,
    namespace: 'one',
    namespaces: ['two', 'closed'],
  });
  await eventually(() => local.coverage('pods', 'a')).toMatchObject({
    state: 'partial',
    reason: 'NamespacesForbidden',
    message: 'only in one, two',
  });
  expect(await local.names('pods')).toEqual(['a/one', 'a/two']);
});

test('a new namespace is tried as soon as it is seen', async () => {
  const { local, addNamespace } = start(new Set(['one', 'new']));
  await eventually(() => local.names('pods')).toEqual(['a/one']);
  await pass(5000);
  addNamespace('new');
  await pass(3000);
  expect(await local.names('pods')).toEqual(['a/new', 'a/one']);
});

test('permissions that are granted or taken away are followed, though nothing else changes', async () => {
  const readable = new Set(['one']);
  const { local } = start(readable);
  await eventually(() => local.names('pods')).toEqual(['a/one']);
  readable.add('two');
  readable.delete('one');
  await eventually(() => local.names('pods')).toEqual(['a/two']);
  readable.add('');
  await eventually(() => local.read('pods')).toMatchObject({
    total: 4,
    coverage: { complete: true },
  });
});

test('a forbidden list is tried again once a minute, for as long as it is forbidden', async () => {
  const cluster = simulate('a');
  let lists = 0;
  cluster.intercept(({ kindId }) => (kindId === 'nodes' ? (lists++, { status: 403 }) : undefined));
  const local = new MemoryFleet([cluster]);
  await eventually(() => local.states('nodes')).toEqual(['forbidden']);
  await pass(210_000);
  expect(lists).toBe(4);
});
