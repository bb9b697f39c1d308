import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { KINDS, ReviewingCluster, VIEW } from '@/e2e/support/reviewing-cluster';

const REVOKED_MS = 25_000;
const NO_OPINION = () => undefined;
const DENIED = { allowed: false, denied: true };
const TEN = Array.from({ length: 10 }, (_, index) => `n${index}`);

const pairs = (kinds, namespaces) =>
  kinds.flatMap((kind) => namespaces.map((namespace) => `${kind}@${namespace}`));

/** Each user may view ten namespaces, and has a page of all kinds open. */
async function team(size, options) {
  const cluster = new ReviewingCluster(options);
  const users = Array.from({ length: size }, (_, index) => `user-${index}`);
  for (const user of users) cluster.bind(user, TEN, VIEW);
  const pages = users.map((user) => cluster.open(user));
  const firstReviews = await cluster.pass(10_000);
  return { cluster, pages, firstReviews };
}

describe.each([
  ['RBAC alone', {}],
  ['--rbac-first and a webhook after RBAC', { after: NO_OPINION, isRbacFirst: true }],
  [
    '--rbac-first, no reasons and no rules review',
    { givesReasons: false, hasWebhook: () => undefined, isRbacFirst: true },
  ],
])('with %s', (_, options) => {
  test('open pages cost at most 4 reviews a second, and stay decided', async () => {
    const { cluster, pages } = await team(20, options);
    expect(await cluster.pass(150_000)).toBeLessThanOrEqual(4 * 150);
    for (const { shown } of pages) expect(shown).toEqual(pairs(VIEW, TEN));
  });

  test('a change of a role shows at once, and leaves other users alone', async () => {
    const { cluster, pages } = await team(3, options);
    cluster.bind('user-0', ['n0'], ['secrets']);
    expect(await cluster.pass(1000)).toBeLessThanOrEqual(KINDS.length + 4);
    expect(pages[0].shown).toEqual([...pairs(VIEW, TEN.slice(1)), 'secrets@n0']);
    expect(pages[1].shown).toEqual(pairs(VIEW, TEN));
  });

  test('without its watches, every decision is reviewed again until they are back', async () => {
    const { cluster, pages } = await team(3, options);
    await cluster.pass(60_000);
    cluster.setWatched(false);
    cluster.bind('user-0', TEN, ['pods']);
    await cluster.pass(REVOKED_MS);
    expect(pages[0].shown).toEqual(pairs(['pods'], TEN));
    pages[0].everShown.clear();
    cluster.setWatched(true);
    await cluster.pass(20_000);
    expect(await cluster.pass(60_000)).toBeLessThanOrEqual(4 * 60);
    expect([...pages[0].everShown]).toEqual(pairs(['pods'], TEN));
  });

  test('however a change races with reviews, the page ends up as the bindings are', async () => {
    const change = fc.record({
      namespace: fc.constantFrom('', 'a', 'b'),
      role: fc.subarray(KINDS),
      authorizer: fc.constantFrom(0, 300, 3000),
      watch: fc.constantFrom(0, 300, 3000),
      opensPage: fc.boolean(),
    });
    const property = fc.asyncProperty(fc.array(change, { maxLength: 5 }), async (changes) => {
      const cluster = new ReviewingCluster(options);
      const roles = { '': [], a: [], b: [] };
      const pages = [cluster.open('ann', ['pods'])];
      for (const { namespace, role, opensPage, ...lagMs } of changes) {
        Object.assign(cluster.lagMs, lagMs);
        cluster.bind('ann', [namespace], (roles[namespace] = role));
        if (opensPage) pages.push(cluster.open('ann'));
        await cluster.pass(3100);
      }
      pages.push(cluster.open('ann'));
      await cluster.pass(REVOKED_MS - 3100);
      const expected = KINDS.flatMap((kind) => {
        const allowed = Object.keys(roles).filter((one) => roles[one].includes(kind));
        return pairs([kind], allowed.includes('') ? [''] : allowed);
      });
      expect(pages.at(-1).shown.sort()).toEqual(expected.sort());
      expect(pages[0].shown.sort()).toEqual(expected.filter((one) => one.startsWith('pods')));
    });
    await fc.assert(property, { numRuns: 40 });
  });
});

test('without a webhook, each user is reviewed in each namespace, but not for each kind', async () => {
  const { cluster, firstReviews } = await team(20);
  const reviewed = new Set(cluster.reviews.map(({ user, namespace }) => `${user} ${namespace}`));
  expect(reviewed.size).toBe(20 * 11);
  expect(new Set(cluster.reviews.map(({ resource }) => resource))).toEqual(new Set(KINDS));
  expect(firstReviews).toBeLessThan(20 * 11 + 30);
});

test.each([
  ['says so', () => true],
  ['does not say', () => undefined],
])(
  'where a webhook denies one combination and the cluster %s, it is never shown',
  async (_, says) => {
    const ahead = ({ user, resource, namespace }) =>
      `${user} ${resource} ${namespace}` === 'user-2 events n7' ? DENIED : undefined;
    const { pages } = await team(3, { ahead, hasWebhook: says });
    expect([...pages[2].everShown].sort()).toEqual(
      pairs(VIEW, TEN)
        .filter((one) => one !== 'events@n7')
        .sort(),
    );
  },
);

test.each([
  ['says so', () => true],
  ['does not say', () => undefined],
])(
  'where a webhook starts to deny one combination and the cluster %s, it ends in time',
  async (_, says) => {
    let isDenying = false;
    const ahead = ({ user, resource, namespace }) =>
      isDenying && `${user} ${resource} ${namespace}` === 'user-19 events n7' ? DENIED : undefined;
    const { cluster, pages } = await team(20, { ahead, hasWebhook: says });
    await cluster.pass(30_000);
    expect(pages[19].shown).toEqual(pairs(VIEW, TEN));
    isDenying = true;
    await cluster.pass(REVOKED_MS);
    expect(pages[19].shown).toEqual(pairs(VIEW, TEN).filter((one) => one !== 'events@n7'));
  },
);

test('when a cluster gains a webhook, nothing that was inferred is used any more', async () => {
  let hasWebhook = false;
  const ahead = ({ resource, namespace }) =>
    hasWebhook && resource === 'events' && namespace === 'n7' ? DENIED : undefined;
  const { cluster, pages } = await team(10, { ahead, hasWebhook: () => hasWebhook });
  await cluster.pass(30_000);
  hasWebhook = true;
  await cluster.pass(REVOKED_MS);
  expect(pages.flatMap(({ shown }) => shown)).not.toContain('events@n7');
});

test('despite --rbac-first, a webhook that starts to deny a user ends their view in time, and then all decisions expire', async () => {
  let isDenied = () => false;
  const ahead = (request) => (isDenied(request) ? DENIED : undefined);
  const { cluster, pages } = await team(50, { ahead, isRbacFirst: true });
  await cluster.pass(30_000);
  isDenied = ({ user }) => user === 'user-49';
  await cluster.pass(REVOKED_MS);
  expect(pages[49].shown).toEqual([]);

  await cluster.pass(10_000);
  isDenied = ({ user, resource, namespace }) =>
    `${user} ${resource} ${namespace}` === 'user-2 events n7';
  await cluster.pass(REVOKED_MS);
  expect(pairs(VIEW, TEN).filter((one) => !pages[2].shown.includes(one))).toEqual(['events@n7']);
});

test('a user with one decision has it checked in time, though others have many', async () => {
  const checks = [];
  const ahead = ({ user, namespace }) =>
    void (user === 'ann' && namespace === '' && checks.push(cluster.clock.now()));
  const { cluster } = await team(42, { ahead, isRbacFirst: true });
  cluster.bind('ann', [''], VIEW);
  cluster.open('ann', ['pods']);
  await cluster.pass(100_000);
  expect(checks.length).toBeGreaterThan(3);
  expect(Math.max(...checks.slice(1).map((at, index) => at - checks[index]))).toBeLessThan(
    REVOKED_MS,
  );
});

test.each([
  ['with its own reason', 'the directory allows it'],
  ['without a reason', undefined],
])('what a webhook allows %s expires, though a binding allows it too', async (_, reason) => {
  let status = { allowed: true, reason };
  const ahead = ({ user, resource, namespace }) =>
    `${user} ${resource} ${namespace}` === 'user-2 events n7' ? status : undefined;
  const { cluster, pages } = await team(20, { ahead, isRbacFirst: true });
  await cluster.pass(30_000);
  expect(pages[2].shown).toContain('events@n7');
  status = DENIED;
  await cluster.pass(REVOKED_MS);
  expect(pages[2].shown).not.toContain('events@n7');
});

test('a grant by a webhook after RBAC appears, and ends in time', async () => {
  let isGranted = false;
  const after = ({ user }) => (isGranted && user === 'user-1' ? { allowed: true } : undefined);
  const { cluster, pages } = await team(10, { after, isRbacFirst: true });
  await cluster.pass(30_000);
  isGranted = true;
  await cluster.pass(REVOKED_MS);
  expect(pages[1].shown).toEqual(pairs(KINDS, ['']));
  isGranted = false;
  await cluster.pass(REVOKED_MS);
  expect(pages[1].shown).toEqual(pairs(VIEW, TEN));
});

test('a user whom a static authorizer allows everything is not judged by their roles', async () => {
  const after = ({ user }) => (user === 'root' ? { allowed: true } : undefined);
  const { cluster } = await team(1, { after, hasWebhook: () => false });
  const page = cluster.open('root');
  await cluster.pass(1000);
  expect(page.shown).toEqual(pairs(KINDS, ['']));
});

test('a grant by ABAC of one kind in one namespace is in the first view, and is not reviewed often', async () => {
  const after = ({ user, resource, namespace }) =>
    `${user} ${resource} ${namespace}` === 'user-19 secrets n7'
      ? { allowed: true }
      : { allowed: false, reason: 'No policy matched.' };
  const { cluster, pages } = await team(20, { after, hasWebhook: () => false });
  expect(pages[19].shown).toEqual([...pairs(VIEW, TEN), 'secrets@n7']);
  expect(await cluster.pass(150_000)).toBeLessThanOrEqual(2 * 150);
});

test.each([
  ['RBAC alone', {}, ''],
  ['a webhook', { after: NO_OPINION }, '; choose a namespace to have it checked'],
  [
    'ABAC',
    { after: () => ({ allowed: false, reason: 'No policy matched.' }), hasWebhook: () => false },
    '; choose a namespace to have it checked',
  ],
])(
  'with %s, coverage says if a namespace without a binding may be allowed',
  async (_, options, advice) => {
    const { cluster } = await team(1, options);
    const scope = cluster.permissionsOf('user-0').of('secrets');
    const { clusters } = scope.qualify({ clusters: [{ name: 'east', state: 'live' }] });
    expect(clusters[0].message).toBe(`not within your permissions${advice}`);
  },
);

test('kept decisions outlast one failed review, but not a cluster that cannot be asked', async () => {
  const { cluster, pages } = await team(3);
  await cluster.pass(30_000);
  cluster.isFailing = true;
  expect(await cluster.pass(3000)).toBeGreaterThan(0);
  expect(pages[0].shown).toEqual(pairs(VIEW, TEN));
  await cluster.pass(REVOKED_MS);
  expect(pages[0].shown).toEqual([]);
  cluster.isFailing = false;
  await cluster.pass(5000);
  expect(pages[0].shown).toEqual(pairs(VIEW, TEN));
});

test('with --always-review, every decision is reviewed every 20 s', async () => {
  const { cluster } = await team(2, { mayKeep: false });
  expect(await cluster.pass(20_000)).toBeGreaterThanOrEqual(2 * 11 * KINDS.length);
});

test('a user who has left costs no review after two minutes', async () => {
  const cluster = new ReviewingCluster();
  cluster.bind('ann', TEN, VIEW);
  const permissions = cluster.permissionsOf('ann');
  const scope = await permissions.whenDecided(() => permissions.of('pods'));
  expect(scope.namespacesIn('east')).toEqual(new Set(TEN));
  await cluster.pass(121_000);
  expect(await cluster.pass(120_000)).toBe(0);
});
