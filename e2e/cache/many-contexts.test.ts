import { setMaxListeners } from 'node:events';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startSimulatedCluster } from '@/lib/demo/simulator';
import { kubeconfigOf, scratchFolder } from '@/e2e/support/kubeconfigs';
import { printToken, writePlugin } from '@/e2e/support/plugins';
import { freePort } from '@/e2e/support/ports';
import { startProduct } from '@/e2e/support/product/product';
import { act, clusterOf, clustersOf, podsOf } from '@/e2e/support/product/product-views';

const PROMPT = 'Open https://login.invalid and enter ABCD';
const NAMES = Array.from({ length: 80 }, (_, index) => `c${index}`);
const DEAD = NAMES.filter((_, index) => index % 3 === 2);
const ALIVE = NAMES.filter((name) => !DEAD.includes(name));

const lifetime = new AbortController();
setMaxListeners(0, lifetime.signal);
const scratch = scratchFolder(lifetime.signal);
// The runs in one folder are counted together, and a plugin that is killed records no end.
const elsewhere = scratchFolder(lifetime.signal);
const tokenOfCluster = printToken('$(cat token-$1)');
const cloud = writePlugin(scratch, 'cloud', tokenOfCluster);
const failing = writePlugin(
  scratch,
  'failing',
  `[ -e session ] || { echo expired >&2; exit 1; }\n${tokenOfCluster}`,
);
const hanging = writePlugin(elsewhere, 'hanging', `echo '${PROMPT}' >&2; sleep 1000`);
const clusters = {};
let product;

beforeAll(async () => {
  const users = { hanging: hanging.user(), failing: failing.user('failing') };
  for (const name of [...Object.keys(users), ...NAMES]) {
    if (!DEAD.includes(name)) {
      clusters[name] = await startSimulatedCluster({ name }, lifetime.signal);
      clusters[name].put('pods', { metadata: { name } });
    }
    const server = clusters[name]?.url ?? `http://127.0.0.1:${await freePort()}`;
    const context = { cluster: { server }, user: users[name] ?? cloud.user(name) };
    scratch.write(`token-${name}`, clusters[name]?.token ?? 'unused');
    scratch.write(`configs/${name}`, kubeconfigOf({ [name]: context }, 'me'));
  }
  product = await startProduct({ args: ['--kubeconfig', `${scratch.folder}/configs`] });
});

afterAll(async () => {
  await product?.stop();
  lifetime.abort();
});

test("a waiting plugin's prompt is shown", async () => {
  const message = expect.stringContaining(PROMPT);
  await expect.poll(() => clusterOf(product, 'hanging')).toMatchObject({ message });
});

test('of 80 contexts the living go live and the dead say why, with one plugin run each', async () => {
  const states = async () => {
    const all = await clustersOf(product);
    return NAMES.map((name) => `${all[name].state} ${all[name].message}`);
  };
  const expected = NAMES.map((name) =>
    DEAD.includes(name) ? 'unreachable connection refused' : 'live ',
  );
  await expect.poll(states, { interval: 250 }).toEqual(expected);
  const { rows, coverage } = await product.get('/api/rows', { kind: 'pods' });
  expect(rows.map(({ cluster, name }) => [cluster, name])).toEqual(
    ALIVE.toSorted(new Intl.Collator('en', { numeric: true }).compare).map((name) => [name, name]),
  );
  expect(coverage.complete).toBe(false);
  expect(cloud.runs().toSorted()).toEqual(NAMES.toSorted());
  expect(cloud.mostAtOnce()).toBeLessThanOrEqual(4);
});

test('users of one name never share a token', () => {
  for (const name of ALIVE) {
    const sent = new Set(clusters[name].requests.map(({ headers }) => headers.authorization));
    expect(sent).toEqual(new Set([`Bearer ${clusters[name].token}`]));
  }
});

test("a 401 before expiry runs that context's plugin again, and no other", async () => {
  scratch.write('token-c0', (clusters.c0.token = 'rotated'));
  clusters.c0.cutWatches();
  clusters.c0.put('pods', { metadata: { name: 'later' } });
  await expect.poll(() => podsOf(product, 'c0')).toEqual(['c0', 'later']);
  expect(cloud.runs().slice(NAMES.length)).toEqual(['c0']);
});

test('a plugin that hangs is ended, and its cluster waits for Sign in', async () => {
  await expect
    .poll(() => clusterOf(product, 'hanging'), { interval: 250, timeout: 80_000 })
    .toMatchObject({ needsSignIn: true, message: expect.stringContaining(`was ended: ${PROMPT}`) });
  await expect.poll(() => hanging.processes()).toEqual([]);
  expect(hanging.runs()).toHaveLength(1);
  expect(clusters.hanging.requests).toEqual([]);
});

test('a plugin that keeps failing needs no Sign in, and Retry runs it at once', async () => {
  const message = expect.stringContaining('exit code 1: expired');
  await expect.poll(() => failing.runs().length).toBeGreaterThan(3);
  await expect
    .poll(() => clusterOf(product, 'failing'))
    .toMatchObject({ needsSignIn: false, message });
  scratch.write('session', '');
  await act(product, 'failing', 'retry');
  await expect.poll(() => podsOf(product, 'failing')).toEqual(['failing']);
});

test('Ctrl-C during a sign-in leaves no process behind', async () => {
  await act(product, 'hanging', 'sign-in');
  await expect.poll(() => hanging.processes()).toContain('sleep');
  expect(await product.stop('SIGINT')).toBe(0);
  await expect.poll(() => hanging.processes()).toEqual([]);
  expect(product.output()).toMatch(/^Fleetglass is showing 82 clusters\. Open \S+\n$/);
});
