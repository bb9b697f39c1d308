import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { simulate } from '@/e2e/support/local-fleet';
import { pod } from '@/e2e/support/objects';
import { startProduct } from '@/e2e/support/product/product';

const NAME = 'odd "name"\\';

async function start(cluster, args = []) {
  const kubeconfig = join(mkdtempSync(join(tmpdir(), 'fleetglass-')), 'config');
  writeFileSync(
    kubeconfig,
    JSON.stringify({
      clusters: [{ name: 'c', cluster: { server: cluster.url } }],
      users: [{ name: 'u', user: { token: cluster.token } }],
      contexts: [{ name: NAME, context: { cluster: 'c', user: 'u' } }],
    }),
  );
  const product = await startProduct({ args: ['--kubeconfig', kubeconfig, ...args] });
  onTestFinished(() => product.stop());
  return product;
}

test('the cache report and the metrics give objects, bytes, state, changes and relists', async () => {
  const cluster = await simulate('a');
  cluster.put('pods', pod('listed'));
  const product = await start(cluster);
  const entry = async () =>
    (await product.get('/api/cache')).items.find(({ kind }) => kind === 'pods');
  await expect.poll(entry).toMatchObject({
    cluster: NAME,
    state: 'live',
    objects: 1,
    changes: 0,
    lastEventAt: null,
    relists: 0,
  });

  for (const name of ['second', 'third']) cluster.put('pods', pod(name));
  await expect
    .poll(entry)
    .toMatchObject({ objects: 3, changes: 2, lastEventAt: expect.any(String) });
  cluster.silenceWatches();
  cluster.remove('pods', 'default', 'third');
  cluster.compact();
  cluster.cutWatches();
  await expect.poll(entry).toMatchObject({ state: 'live', objects: 2, relists: 1 });
  expect((await entry()).bytes).toBeGreaterThan(0);

  const text = await (await product.fetch('/metrics')).text();
  const labels = 'cluster="odd \\"name\\"\\\\",resource="pods"';
  expect(text.split('\n')).toEqual(
    expect.arrayContaining([
      `fleetglass_cached_objects{${labels}} 2`,
      `fleetglass_cache_changes_total{${labels}} 2`,
      `fleetglass_cache_relists_total{${labels}} 1`,
      `fleetglass_cache_state{${labels},state="live"} 1`,
      expect.stringMatching(/^fleetglass_cache_changes_per_second\{/),
      expect.stringMatching(/^process_resident_memory_bytes \d+/),
    ]),
  );
  expect((await fetch(`${product.url}/metrics`)).status).toBe(401);
});

test('with a budget that it cannot meet, the process evicts, says so and lives', async () => {
  const cluster = await simulate('a');
  for (let index = 0; index < 1000; index++) cluster.put('pods', pod(`pod-${index}`));
  const product = await start(cluster, ['--memory-budget', '100MB']);
  await expect
    .poll(() => product.get('/api/rows', { kind: 'pods' }))
    .toMatchObject({
      total: 0,
      coverage: {
        complete: false,
        clusters: [{ state: 'uncached', message: expect.stringContaining('100 MB') }],
      },
    });
  await expect(start(cluster, ['--memory-budget', '800'])).rejects.toThrow(
    '--memory-budget must be a size',
  );
});
