import { expect, test } from 'vitest';
import { Backlog } from './backlog';

test("in a mass failure pods' repeats give way first, and Nodes and spec changes are all kept", () => {
  const backlog = new Backlog();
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
  const { detectedChanges, losses } = backlog.take(Infinity);
  const count = (kind, type) =>
    detectedChanges.filter((one) => one.kind === kind && one.type === type);
  expect(count('nodes', 'health')).toHaveLength(40);
  expect(count('deployments.apps', 'updated')).toHaveLength(40);
  expect(new Set(count('pods', 'health').map(({ workload }) => workload)).size).toBe(1000);
  expect(count('pods', 'health').length).toBeLessThan(2000);
  expect(losses).toHaveLength(40);
});
