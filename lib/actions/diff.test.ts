import { expect, test } from 'vitest';
import { Diffs } from './diff';

/** The diffs of pausing a Deployment in one cluster for each count of replicas. */
function textsFor(...counts: number[]): string[] {
  const diffs = new Diffs();
  counts.forEach((replicas, at) => {
    const target = { cluster: `c${at}`, kind: 'deployments.apps', namespace: '', name: 'cart' };
    const objectOf = (paused: boolean) => ({
      kind: 'Deployment',
      metadata: { name: 'cart' },
      spec: { paused, replicas, revisionHistoryLimit: 10 },
    });
    expect(diffs.ofChange(target, objectOf(false), objectOf(true)).diff).toBe(0);
  });
  return diffs.texts;
}

test('a shared diff leaves out a context line that differs in any of its clusters', () => {
  expect(textsFor(3, 3, 12, 3)).toEqual([
    '   name: cart\n spec:\n-  paused: false\n+  paused: true\n@@\n   revisionHistoryLimit: 10',
  ]);
});

test('a shared diff keeps the context that all of its clusters have', () => {
  expect(textsFor(3, 3)).toEqual([expect.stringContaining('   replicas: 3')]);
});
