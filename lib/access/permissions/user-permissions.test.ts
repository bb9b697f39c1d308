import { expect, test } from 'vitest';
import { testSignal } from '@/e2e/support/local-fleet';
import { anyChange } from '@/lib/async/changes';
import { systemClock } from '@/lib/async/clock';
import { reviewAccess } from '@/lib/sources/api-server/access-review';
import { Reviewer } from './reviewer';
import { UserPermissions } from './user-permissions';

test("a failing authorizer beside RBAC hides nothing of a user's own namespace", async () => {
  const signal = testSignal();
  const client = {
    async json({ body }) {
      const allowed = JSON.parse(body).spec.resourceAttributes.namespace === 'shop';
      return { status: { allowed, evaluationError: allowed ? '' : 'the webhook is down' } };
    },
  };
  const review = (subject, attempt) => reviewAccess(client, subject, attempt, signal);
  const reviewer = new Reviewer({
    review,
    perSecond: 100,
    decisionMs: 20_000,
    clock: systemClock,
    signal,
  });
  const catalog = { resources: new Map([['pods', { namespaced: true }]]) };
  const east = {
    name: 'east',
    config: {},
    capabilities: { accessReviews: true },
    status: { state: 'live' },
    connection: { catalog },
  };
  const context = {
    signal,
    fleet: {
      clock: systemClock,
      changes: anyChange(),
      clusters: { names: () => ['east'], find: () => east, size: 1 },
    },
    bindings: { changes: anyChange(), of: () => ({ namespaces: ['pay', 'shop'], state: 'known' }) },
    reviewerOf: () => reviewer,
  };
  const permissions = new UserPermissions({ name: 'ann', groups: [] }, context, false);

  const scope = await permissions.whenDecided(() => permissions.of('pods'));
  expect(scope.namespacesIn('east')).toEqual(new Set(['shop']));
  expect(scope.qualify({ clusters: [{ name: 'east', state: 'live' }] }).clusters).toMatchObject([
    { state: 'partial', message: expect.stringContaining('an authorizer failed') },
  ]);
});
