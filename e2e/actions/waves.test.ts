import { afterAll, beforeAll, expect, test } from 'vitest';
import { outcomes, preview, runLines } from '@/e2e/support/product/actions';
import { startProduct } from '@/e2e/support/product/product';
import { healthRule, saveRule } from '@/e2e/support/product/rules';
import { apply, configMap, target } from '@/e2e/support/product/writes';
import { borrowApiServers } from '@/e2e/support/servers/server-pool';
import { CORE, deploy } from '@/e2e/support/servers/workloads';

const BOTH = ['east', 'prod-west'];
let fleet, east, west, product;

beforeAll(async () => {
  fleet = await borrowApiServers(BOTH);
  [east, west] = BOTH.map((name) => fleet.cluster(name));
  product = await startProduct({ args: ['--kubeconfig', fleet.kubeconfig] });
  await product.get('/api/rows', { kind: 'pods', wait: 30 });
});

afterAll(async () => {
  await product?.stop();
  await fleet?.stop();
});

const WAVES = { order: [['east'], ['prod-west']], steadySeconds: 0, timeoutSeconds: 60 };
const inBoth = (kind, name) => BOTH.map((cluster) => ({ ...target(kind, name), cluster }));

/** Runs in waves, and lets `onWaiting` act on each thing that a wave is said to wait for. */
async function inWaves(action, targets, waves, onWaiting = () => undefined) {
  const lines = [];
  for await (const line of runLines(product, action, await preview(product, action, targets), {
    ...WAVES,
    ...waves,
  })) {
    lines.push(line);
    if (line.wave?.state === 'waiting') await onWaiting(line.wave.message, lines[0].run);
  }
  const ends = lines.flatMap(({ wave }) =>
    wave && !['writing', 'waiting'].includes(wave.state) ? wave : [],
  );
  return { ends, results: lines.filter(({ outcome }) => outcome) };
}

test('the next wave is written only once the new generation is healthy', async () => {
  const [staged] = await Promise.all([east, west].map((cluster) => deploy(cluster, 'cart')));
  await staged.report(2);
  const action = { type: 'set-image', container: 'app', image: 'shop/cart:2' };
  const meanwhile = new Set();
  const { ends, results } = await inWaves(action, inBoth('deploy', 'cart'), {}, async (message) => {
    meanwhile.add(await west.kubectl(['get', 'deploy/cart', '-o', 'jsonpath={..image}']));
    if (message === 'cart in east waits for its controller to see generation 2.')
      await staged.report(1);
    if (message === 'cart in east is Progressing (ReplicasUnavailable).') await staged.report(2);
  });
  expect([...meanwhile]).toEqual(['shop/cart:1.0.0']);
  expect(ends).toMatchObject([
    { state: 'healthy', message: '1 object is healthy.' },
    { state: 'written' },
  ]);
  expect(outcomes(results)).toEqual(['done', 'done']);
});

test('a wave that a Lua rule finds unhealthy halts the run, and so does a retry of the rest', async () => {
  await saveRule(
    product,
    healthRule('never', 'return false', { target: { apiVersion: 'v1', kind: 'ConfigMap' } }),
  );
  const action = apply([configMap('ruled')], BOTH);
  const { ends, results } = await inWaves(action, [], { timeoutSeconds: 1 });
  expect(ends).toMatchObject([{ index: 0, state: 'halted' }]);
  expect(results).toMatchObject([
    { outcome: 'done' },
    { outcome: 'skipped', message: expect.stringMatching(/halted after wave 1.*ruled in east/) },
  ]);
  const alsoAwait = [results[0].target];
  const retried = await inWaves(
    action,
    [results[1].target],
    { alsoAwait },
    (message, run) =>
      message.includes('is Degraded') &&
      product.fetch(`/api/actions?run=${run}`, { method: 'DELETE' }),
  );
  expect(retried.results).toMatchObject([
    { outcome: 'skipped', message: 'The run was cancelled before it.' },
  ]);
  expect((await west.request('GET', `${CORE}/configmaps/ruled`)).status).toBe(404);
});

test('a kind without health only has to exist, and a deletion has to be gone', async () => {
  const metadata = { name: 'held', finalizers: ['example.com/hold'] };
  const created = await inWaves(
    apply([{ apiVersion: 'v1', kind: 'ServiceAccount', metadata }], BOTH),
    [],
    {},
  );
  expect(created.ends[0].message).toBe('1 object has no health, and only had to exist.');
  const deleted = await inWaves({ type: 'delete' }, inBoth('sa', 'held'), {}, async (message) => {
    expect(message).toBe('held in east is not gone yet.');
    await east.request('PATCH', `${CORE}/serviceaccounts/held`, {
      metadata: { finalizers: null },
    });
  });
  expect(deleted.ends[0]).toMatchObject({ state: 'healthy', message: '1 object is gone.' });
});

test('a cluster that is in no wave, or in two, is refused before any write', async () => {
  const action = apply([configMap('stray')], BOTH);
  await expect(inWaves(action, [], { order: [['east']] })).rejects.toThrow('is in no wave');
  await expect(inWaves(action, [], { order: [BOTH, ['east']] })).rejects.toThrow('twice');
  expect((await east.request('GET', `${CORE}/configmaps/stray`)).status).toBe(404);
});
