import { describe, expect, test } from 'vitest';
import { testSignal } from '@/e2e/support/local-fleet';
import { post } from '@/e2e/support/product/actions';
import { collectEvents } from '@/e2e/support/product/events';
import {
  healthRule,
  infoOf,
  rule,
  saveRule,
  statusesOf,
  widget,
} from '@/e2e/support/product/rules';
import { argoTargetOf } from '@/lib/api/features/rule';
import { KIND, PODS, remove, shareWidgetProduct, small } from './widget-product';

const start = shareWidgetProduct();

describe('the live effect', () => {
  test('an open table follows a rule, the objects and the deletion of the rule', async () => {
    const { cluster, product } = await start();
    const seen = collectEvents(
      (await product.fetch('/api/rows?kind=widgets&watch=true', { signal: testSignal() })).body,
    );
    await expect.poll(() => seen.window?.facets.health).toEqual({ Healthy: 2 });

    await saveRule(product, small);
    await expect.poll(() => seen.window.facets.health).toEqual({ Healthy: 1, Degraded: 1 });
    cluster.put(KIND, widget('little', 11));
    await expect.poll(() => seen.window.facets.health).toEqual({ Degraded: 2 });
    expect(await infoOf(product, 'small')).toMatchObject({
      operations: ['InterpretHealth'],
      kinds: [KIND],
      objects: 2,
      errors: 0,
      millisecondsPerCall: expect.any(Number),
    });

    expect((await remove(product, 'small')).status).toBe(200);
    await expect
      .poll(() => seen.window)
      .toEqual(await product.get('/api/rows', { kind: KIND, wait: 30 }));
    expect(seen.window.rows.map(({ health }) => health)).toEqual(
      Array(2).fill({ status: 'Healthy', message: 'Ready' }),
    );
    const { unruled } = await product.get('/api/interpreters');
    expect(unruled.map(({ kind }) => kind)).toEqual([KIND]);
  });

  test('a customization outranks an Argo CD script, which outranks the native rule', async () => {
    const { product } = await start();
    const explain = () =>
      product.get('/api/interpret/object', {
        cluster: 'a',
        kind: 'po',
        namespace: 'default',
        name: 'cart',
      });
    const native = await statusesOf(product, 'pods');
    expect(await explain()).toMatchObject({
      health: { status: native.cart },
      healthBy: { source: 'native' },
      operations: { InterpretHealth: { rules: [], results: { healthy: false } } },
    });

    const ArgoHealth = 'return { status = "Suspended", message = obj.kind .. " sleeps" }';
    await saveRule(product, rule('any', { ArgoHealth }, { target: argoTargetOf('P*d') }));
    expect(await statusesOf(product, 'pods')).toEqual({ cart: 'Suspended' });
    expect((await explain()).health.message).toBe('Pod sleeps');
    await saveRule(product, healthRule('pods', 'return true', PODS));
    expect(await statusesOf(product, 'pods')).toEqual({ cart: 'Healthy' });
    expect((await explain()).healthBy).toEqual({ source: 'customization', rule: 'pods' });
    expect((await infoOf(product, 'any')).shadowed).toEqual([
      { operation: 'ArgoHealth', by: 'pods' },
    ]);

    for (const name of ['any', 'pods']) await remove(product, name);
    expect(await statusesOf(product, 'pods')).toEqual(native);
  });

  test('replicas and requests become columns that can be searched and sorted', async () => {
    const { product } = await start();
    const InterpretReplica = `function GetReplicas(obj)
      return obj.spec.size, { resourceRequest = { cpu = obj.spec.size * 100 .. "m" } } end`;
    await saveRule(product, rule('scale', { InterpretReplica }));
    await statusesOf(product);
    const query = { kind: KIND, q: 'replicas>0 cpu-request>=0.1', sort: '-cpu-request' };
    const { rows } = await product.get('/api/rows', query);
    expect(rows.map(({ cells, health }) => [cells, health.status])).toEqual([
      [{ size: 50, replicas: 50, 'cpu-request': '5', 'memory-request': null }, 'Healthy'],
      [{ size: 1, replicas: 1, 'cpu-request': '100m', 'memory-request': null }, 'Healthy'],
    ]);
  });

  test('a late health result never lands on a newer object', async () => {
    const { cluster, product } = await start({ only: 1 });
    await saveRule(
      product,
      healthRule('slow', 'for i = 1, 4e6 do end return obj.spec.size % 2 == 0'),
    );
    await statusesOf(product);
    const answers = [];
    const shownSize = async () => {
      const { rows, coverage } = await product.get('/api/rows', { kind: KIND });
      answers.push({ ...rows[0].cells, ...rows[0].health, complete: coverage.complete });
      return rows[0].cells.size;
    };
    for (let size = 2; size < 40; size++) {
      cluster.put(KIND, widget('only', size));
      await expect.poll(shownSize, { interval: 5 }).toBe(size);
    }
    const isWrong = ({ size, status, message, complete }) =>
      message === 'Waiting for its rule'
        ? complete
        : status !== (size % 2 ? 'Degraded' : 'Healthy');
    expect(answers.filter(isWrong)).toEqual([]);
    expect(await statusesOf(product)).toEqual({ only: 'Degraded' });
  });

  test('a table says when its rule is for a version that is not read', async () => {
    const { product } = await start();
    const target = { apiVersion: 'example.com/v1beta1', kind: 'Widget' };
    await saveRule(product, healthRule('old', 'return false', { target }));
    const { coverage, facets } = await product.get('/api/rows', { kind: KIND, wait: 30 });
    expect([facets.health, coverage.rules.message]).toEqual([
      { Healthy: 2 },
      expect.stringContaining('"old" is for example.com/v1beta1'),
    ]);
  });

  test('an error is Unknown with its line, for the objects that cause it alone', async () => {
    const { product } = await start();
    await saveRule(product, healthRule('odd', 'return obj.spec.size < 10 or obj.no.such'));
    const { rows } = await product.get('/api/rows', { kind: KIND, wait: 30 });
    expect(rows.map(({ health }) => health)).toEqual([
      { status: 'Unknown', message: expect.stringMatching(/^line 2: .*field 'no'/) },
      { status: 'Healthy', message: '' },
    ]);
    expect(await infoOf(product, 'odd')).toMatchObject({ errors: 1, suspended: false });
  });
});

describe('runaways', () => {
  const stuck = (call) => rule('stuck', { ArgoHealth: call }, { openLibs: true });
  test.each([
    ['an endless loop', healthRule('stuck', 'while true do end')],
    ['a backtracking pattern', stuck('string.find(string.rep("a", 300), ".-.-.-.-.-.-.-b")')],
    ['an endless copy of nothing', stuck('string.rep("", 2e9) string.rep("", 2e9)')],
  ])('%s is Unknown, is suspended after three, and harms no other kind', async (_, object) => {
    const { product } = await start({ a: 1, b: 1, c: 1, d: 1, e: 1 });
    await saveRule(product, object);
    await saveRule(product, healthRule('pods', 'return true', PODS));
    const { rows } = await product.get('/api/rows', { kind: KIND, wait: 60 });
    // Rows are evaluated in the order in which they are stored, which is not that of their names.
    const results = rows.map(({ health }) => health);
    const rankOf = ({ message }) => (message.startsWith('suspended') ? 0 : 1);
    expect(results.sort((a, b) => rankOf(a) - rankOf(b))).toEqual([
      ...Array(2).fill({ status: 'Unknown', message: expect.stringMatching(/^suspended/) }),
      ...Array(3).fill({
        status: 'Unknown',
        message: expect.stringMatching(/^(?!suspended).*limit of 1 s/),
      }),
    ]);
    expect(await infoOf(product, 'stuck')).toMatchObject({ suspended: true, calls: 3, errors: 5 });
    expect(await statusesOf(product, 'pods')).toEqual({ cart: 'Healthy' });

    await post(product, '/api/interpreters/stuck/resume', {});
    expect(await infoOf(product, 'stuck')).toMatchObject({ suspended: false });
  });
});
