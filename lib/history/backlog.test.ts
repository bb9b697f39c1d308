import { expect, test } from 'vitest';
import { Backlog } from './backlog';

function takeAll(backlog) {
  const deliveries = [];
  while (!backlog.isEmpty) deliveries.push(backlog.take());
  return {
    detectedChanges: deliveries.flatMap((one) => one.detectedChanges),
    losses: deliveries.flatMap((one) => one.losses),
  };
}

const blockOf = (bytes) => ({ bytes: new Uint8Array(bytes), count: 32, rawSize: 32 * 8000 });

test('nothing is dropped when a third of 100,000 pods fail, even if none is taken meanwhile', () => {
  const backlog = new Backlog();
  const listed = Array.from({ length: 3125 }, () => blockOf(20_000));
  const watched = Array.from({ length: 1100 }, () => blockOf(20_000));
  for (let index = 0; index < 33_333; index++) {
    const place = { at: 1, cluster: `c${index % 40}`, namespace: 'shop', name: `${index}` };
    const pod = { ...place, kind: 'pods', workload: `Deployment/app-${index % 20_000}` };
    const before = { block: listed[index % listed.length], place: 0 };
    const after = { block: watched[index >> 5], place: 0 };
    backlog.add({ ...pod, type: 'health', before, after });
    backlog.add({ ...pod, type: 'warning' });
    if (index >= 20_000) continue;
    backlog.add({ ...pod, kind: 'replicasets.apps', type: 'health' });
    backlog.add({ ...place, kind: 'deployments.apps', type: 'health', workload: null });
  }
  const { detectedChanges, losses } = takeAll(backlog);
  expect([detectedChanges.length, losses]).toEqual([106_666, []]);
});

test('a block counts once towards the limit, and no longer once its changes are taken', () => {
  const backlog = new Backlog({ changes: Infinity, bytes: 2500 });
  const add = (block, index) => {
    const pod = { at: 1, cluster: 'east', kind: 'pods', name: `${index}`, workload: null };
    backlog.add({ ...pod, type: 'health', before: { block, place: 0 } });
  };
  Array(10).fill(blockOf(1000)).forEach(add);
  expect(takeAll(backlog)).toMatchObject({ detectedChanges: { length: 10 }, losses: [] });
  Array.from({ length: 10 }, () => blockOf(1000)).forEach(add);
  expect(takeAll(backlog)).toMatchObject({ detectedChanges: { length: 3 }, losses: [{}] });
});

test("in a full queue pods' repeats give way first, and Nodes and spec changes are all kept", () => {
  const backlog = new Backlog({ changes: 4000, bytes: Infinity });
  const add = (index, rest) =>
    backlog.add({ at: 1, cluster: `c${index % 40}`, namespace: 'shop', workload: null, ...rest });
  for (let index = 0; index < 33_000; index++) {
    const workload = `Deployment/app-${index % 1000}`;
    add(index, { kind: 'pods', type: 'health', name: `pod-${index}`, workload });
    if (index % 2 === 0)
      add(index / 2, { kind: 'deployments.apps', type: 'health', name: `${index}` });
  }
  for (let index = 0; index < 40; index++) {
    add(index, { kind: 'nodes', type: 'health', name: 'lost' });
    add(index, { kind: 'deployments.apps', type: 'updated', name: 'cart' });
  }
  const { detectedChanges, losses } = takeAll(backlog);
  const count = (kind, type) =>
    detectedChanges.filter((one) => one.kind === kind && one.type === type);
  expect(count('nodes', 'health')).toHaveLength(40);
  expect(count('deployments.apps', 'updated')).toHaveLength(40);
  expect(new Set(count('pods', 'health').map(({ workload }) => workload)).size).toBe(1000);
  expect(count('pods', 'health').length).toBeLessThan(2500);
  expect(losses).toHaveLength(40);
});
