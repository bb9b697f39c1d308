import { expect, test } from 'vitest';
import { ReviewingCluster, VIEW } from '@/e2e/support/reviewing-cluster';
import { followPermission } from '@/lib/access/revocation';
import { DECISION_MS } from './reviewer';

/** Ann's permissions in a cluster whose roles cannot be watched, and whose webhook gives every answer. */
function start(statusFor) {
  const cluster = new ReviewingCluster({ ahead: ({ namespace }) => statusFor(namespace) });
  cluster.bind('ann', ['pay', 'shop'], VIEW);
  cluster.setWatched(false);
  const { clock, signal, reviews } = cluster;
  const user = { name: 'ann', groups: [] };
  return { clock, signal, reviews, user, permissions: cluster.permissionsOf('ann') };
}

test("a failing authorizer beside RBAC hides nothing of a user's own namespace", async () => {
  const { permissions } = start((namespace) =>
    namespace === 'shop'
      ? { allowed: true }
      : { allowed: false, evaluationError: 'the webhook is down' },
  );
  const scope = await permissions.whenDecided(() => permissions.of('pods'));
  expect(scope.namespacesIn('east')).toEqual(new Set(['shop']));
  expect(scope.qualify({ clusters: [{ name: 'east', state: 'live' }] }).clusters).toMatchObject([
    { state: 'partial', message: expect.stringContaining('an authorizer failed') },
  ]);
});

test('a reader that reads again at each change never lacks a decision, and sees a revocation in time', async () => {
  let allowed = true;
  const { clock, signal, permissions } = start(() => ({ allowed }));
  const grants = [];
  const read = () => grants.push(permissions.of('pods').namespacesIn('east'));
  permissions.changes.subscribe(read, signal);
  read();
  await clock.advance(10 * DECISION_MS);
  expect(grants.length).toBeLessThan(40);
  expect([grants[0], new Set(grants.slice(1))]).toEqual([undefined, new Set(['all'])]);
  allowed = false;
  await clock.advance(DECISION_MS);
  expect(grants.at(-1)).toBeUndefined();
});

test('a user who has stopped reading costs no review and leaves no timer', async () => {
  const { clock, reviews, permissions } = start(() => ({ allowed: true }));
  await permissions.whenDecided(() => permissions.of('pods'));
  await clock.advance(10 * DECISION_MS);
  expect([reviews.length, clock.pendingTimers]).toEqual([1, 0]);
});

test('an open stream learns that its permission is gone', async () => {
  let allowed = true;
  const { clock, signal, user, permissions } = start(() => ({ allowed }));
  const losses = [];
  const attempt = { cluster: 'east', verb: 'watch', kind: 'pods' };
  followPermission({ user, permissions }, attempt, (loss) => losses.push(loss), signal, clock);
  await clock.advance(5 * DECISION_MS);
  expect(losses).toEqual([]);
  allowed = false;
  await clock.advance(DECISION_MS);
  expect(losses[0]).toEqual({ isAllowed: false });
});
