import { expect, test } from 'vitest';
import { post } from '@/e2e/support/product/actions';
import { healthRule, infoOf, previewOf, saveRule } from '@/e2e/support/product/rules';
import { KIND, shareWidgetProduct, small } from './widget-product';

const start = shareWidgetProduct();

test('a preview counts what would change over the fleet, and changes nothing', async () => {
  const sizes = Object.fromEntries(Array.from({ length: 1200 }, (_, at) => [`w-${at}`, at]));
  const { product } = await start(sizes);
  const preview = await previewOf(
    product,
    healthRule('x', 'return obj.spec.size ~= 7 and (obj.spec.size > 2 or nil)'),
  );
  expect(preview).toMatchObject({
    state: 'done',
    judged: 1200,
    total: 1200,
    kinds: [{ coverage: { complete: true } }],
    changes: [
      { to: 'Degraded', count: 1, rows: [{ name: 'w-7', before: { status: 'Healthy' } }] },
      { to: 'Unknown', count: 3 },
    ],
    failures: [{ count: 3, message: expect.stringContaining('returned nil') }],
  });
  expect((await product.get('/api/rows', { kind: KIND })).facets.health).toEqual({
    Healthy: 1200,
  });
});

test('a preview shows what a moved target gives back, and stops a runaway', async () => {
  const { product } = await start({ a: 50, b: 1, c: 1, d: 1 });
  await saveRule(product, small);
  const moved = await previewOf(
    product,
    healthRule('small', 'return true', { target: { apiVersion: 'v9', kind: 'None' } }),
  );
  expect(moved.changes).toMatchObject([{ to: 'Healthy', count: 1 }]);
  const runaway = await previewOf(product, healthRule('small', 'while true do end'));
  expect(runaway).toMatchObject({ state: 'stopped', judged: 3, total: 4 });
  expect(await infoOf(product, 'small')).toMatchObject({ suspended: false, errors: 0 });
});

test('a trial takes a pasted object, and gives results, prints and problems', async () => {
  const { product } = await start();
  const trial = async (request) => (await post(product, '/api/interpret/run', request)).json();
  const script = 'function ReviseReplica(obj, n) print("to", n) obj.spec.size = n return obj end';
  const object = '\ufeffkind: Widget\r\nspec: {size: 1}\r\n';
  expect(await trial({ operation: 'ReviseReplica', script, object, replicas: 3 })).toMatchObject({
    results: { revised: { kind: 'Widget', spec: { size: 3 } } },
    printed: ['to\t3'],
  });
  expect((await trial({ operation: 'Retain', script })).problem.line).toBe(1);
  expect((await trial({ operation: 'ReviseReplica', script, object: '[' })).error.message).toMatch(
    /^object: /,
  );
});
