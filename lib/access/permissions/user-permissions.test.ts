import { expect, test } from 'vitest';
import { testSignal } from '@/e2e/support/local-fleet';
import { followPermission } from '@/lib/access/revocation';
import { anyChange } from '@/lib/async/changes';
import { ManualClock } from '@/lib/async/manual-clock';
import { reviewAccess } from '@/lib/sources/api-server/access-review';
import { DECISION_MS, Reviewer } from './reviewer';
import { UserPermissions } from './user-permissions';

/** Ann's permissions in one cluster, which answers each review with `statusFor` its namespace. */
function start(statusFor) {
  const signal = testSignal();
  const clock = new ManualClock(0);
  const reviews = [];
  const client = {
    async json({ body }) {
      reviews.push(clock.now());
      return { status: statusFor(JSON.parse(body).spec.resourceAttributes.namespace) };
    },
  };
  const review = (user, attempt) => reviewAccess(client, user, attempt, signal);
  const reviewer = new Reviewer({ review, perSecond: 100, decisionMs: DECISION_MS, clock, signal });
  const east = {
    name: 'east',
    config: {},
    capabilities: { accessReviews: true },
    status: { state: 'live' },
    connection: { catalog: { resources: new Map([['pods', { namespaced: true }]]) } },
  };
  const clusters = { names: () => ['east'], find: () => east, size: 1 };
  const context = {
    signal,
    fleet: { clock, clusters, changes: anyChange() },
    bindings: { changes: anyChange(), of: () => ({ namespaces: ['pay', 'shop'], state: 'known' }) },
    reviewerOf: () => reviewer,
  };
  const user = { name: 'ann', groups: [] };
  return { clock, signal, reviews, user, permissions: new UserPermissions(user, context, false) };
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
  expect([reviews, clock.pendingTimers]).toEqual([[0], 0]);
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
