import { expect, test } from 'vitest';
import { eventually, pass, withPods } from '@/e2e/support/memory-fleet';
import { MemoryReplica } from '@/e2e/support/memory-replicas';
import { pod } from '@/e2e/support/objects';
import { Revision } from '@/lib/async/changes';
import { pack } from './columns/packer';
import { textOf } from './row-batch';

const COLUMNS = [{ title: 'CPU', type: 'number', field: 'usage:cpu' }];

/** A column of numbers that come from outside the objects, by the pod's name. */
async function start(usage) {
  const cluster = withPods('a', 2);
  const replica = new MemoryReplica([cluster]);
  const { store } = replica.local.fleet.caches.find('pods');
  const fieldsOf = (names) => ({
    'usage:cpu': pack(
      'number',
      names.map((name) => usage[name] ?? null),
    ),
  });
  const metrics = { changes: new Revision(), isLost: false };
  const enricher = {
    changes: metrics.changes,
    columns: COLUMNS,
    prepare(batch) {
      const names = Array.from(batch.deleted, (_, index) => textOf(batch, 'name', index));
      Object.assign(batch.fields, fieldsOf(names));
    },
    qualify: (coverage) => ({ ...coverage, complete: coverage.complete && !metrics.isLost }),
  };
  replica.local.fleet.caches.addEnricher(({ info }) => (info.id === 'pods' ? enricher : undefined));
  function update(name, value) {
    usage[name] = value;
    const slot = store.table.find({ cluster: 'a', namespace: 'default', name });
    store.enrich([slot], fieldsOf([name]), ['usage:cpu']);
  }
  await eventually(() => replica.local.states('pods')).toEqual(['live']);
  return { cluster, replica, store, update, metrics };
}

test("an enricher's column sorts and filters like any other, and survives a change of the object", async () => {
  const { cluster, replica } = await start({ 'pod-0': 5, 'pod-1': 70 });
  expect(await replica.local.names('pods', { sort: '-cpu' })).toEqual(['a/pod-1', 'a/pod-0']);
  cluster.put('pods', pod('pod-1', { labels: { changed: 'yes' } }));
  await eventually(() => replica.local.names('pods', { q: 'cpu>10 label:changed' })).toEqual([
    'a/pod-1',
  ]);
});

test('a new value reaches a live window, but no watch of the objects', async () => {
  const { replica, update } = await start({ 'pod-0': 5, 'pod-1': 70 });
  const { frames } = await replica.local.follow('pods', { q: 'cpu>10' });
  const { resourceVersion } = (await replica.get('/k8s/api/v1/pods')).metadata;
  const { events } = await replica.watch('/k8s/api/v1/pods', `resourceVersion=${resourceVersion}`);
  await pass(1000);
  expect(frames.at(-1).total).toBe(1);
  update('pod-0', 90);
  await pass(200);
  expect(frames.at(-1).total).toBe(2);
  expect(events).toEqual([]);
});

test('a value that arrives after its object was deleted changes no row', async () => {
  const { cluster, replica, store, update } = await start({ 'pod-0': 5, 'pod-1': 70 });
  cluster.remove('pods', 'default', 'pod-0');
  await eventually(() => replica.local.names('pods')).toEqual(['a/pod-1']);
  const { latest } = store.rowLog;
  update('pod-0', 90);
  expect(store.rowLog.latest).toBe(latest);
  expect(await replica.local.names('pods', { q: 'cpu<80' })).toEqual(['a/pod-1']);
});

test('a live window says at once that the values are out of date, though nothing else changes', async () => {
  const { replica, metrics } = await start({});
  const { frames } = await replica.local.follow('pods');
  await pass(5000);
  expect(frames.at(-1).coverage.complete).toBe(true);
  metrics.isLost = true;
  metrics.changes.raise();
  await pass(200);
  expect(frames.at(-1).coverage.complete).toBe(false);
});
