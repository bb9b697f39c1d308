import { connect } from 'node:net';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { contextOf, kubeconfigOf, scratchFolder } from '@/e2e/support/kubeconfigs';
import { testSignal } from '@/e2e/support/local-fleet';
import { post } from '@/e2e/support/product/actions';
import { collectEvents } from '@/e2e/support/product/events';
import { EXCESSES, TIGHT_HEAP } from '@/e2e/support/product/excesses';
import { startProduct } from '@/e2e/support/product/product';
import { startSimulatedCluster } from '@/lib/demo/simulator';

const lifetime = new AbortController();
let product;

beforeAll(async () => {
  const cluster = await startSimulatedCluster({ name: 'east' }, lifetime.signal);
  const file = scratchFolder(lifetime.signal).write(
    'config',
    kubeconfigOf({ east: contextOf(cluster) }),
  );
  product = await startProduct({ args: ['--kubeconfig', file], nodeArgs: [TIGHT_HEAP] });
});

afterAll(async () => {
  await product?.stop();
  lifetime.abort();
});

test.each(Object.entries(EXCESSES))(
  'in a small heap, %s past its limit is refused by name',
  async (_, excess) => {
    const answer = await excess.send(product);
    expect([answer.status, await answer.text()]).toEqual([
      excess.status,
      expect.stringContaining(excess.words),
    ]);
  },
);

async function runLua(body) {
  const script = `function InterpretHealth(obj) ${body} end`;
  const request = { operation: 'InterpretHealth', script, object: {} };
  return (await post(product, '/api/interpret/run', request)).json();
}

test('an endless script is ended at the limit of time', async () => {
  expect((await runLua('while true do end')).error.message).toContain('limit of 1 s');
});

// Both scripts end by themselves within milliseconds, so only the memory cap can stop one.
test('a script may hold 24 MiB, and one that holds 40 MiB is ended at the limit of memory', async () => {
  const holding = (mebibytes) =>
    runLua(`local block, held = "x", {}
      for i = 1, 20 do block = block .. block end
      for i = 1, ${mebibytes} do held[i] = block .. i end
      return #held == ${mebibytes}`);
  expect(await holding(24)).toMatchObject({ results: { healthy: true } });
  expect(await holding(40)).toMatchObject({
    error: { message: expect.stringContaining('limit of 32 MiB') },
  });
});

test('in a small heap, subscriptions past what it can hold are refused by name', async () => {
  const subscriptions = Array.from({ length: 64 }, (_, offset) => {
    return { topic: 'rows', request: { kind: 'pods', limit: 1000, offset } };
  });
  const body = JSON.stringify({ subscriptions });
  const answer = await product.fetch('/api/stream', { method: 'POST', body, signal: testSignal() });
  const { events } = collectEvents(answer.body);
  await expect.poll(() => new Set(events.map(({ data }) => data.id)).size).toBe(64);
  expect(events.filter(({ event }) => event === 'snapshot').length).toBeGreaterThan(10);
  expect(events.find(({ event }) => event === 'failure').data.data).toMatchObject({
    code: 'too-many-streams',
    message: expect.stringMatching(/limit of [\d,]+ rows/),
  });
});

test('requests past the limit of those that may wait get a 429, and a probe its answer', async () => {
  const { host, hostname, port } = new URL(product.url);
  const get = (path) =>
    `GET ${path} HTTP/1.1\r\nhost: ${host}\r\nauthorization: Bearer ${product.token}\r\n\r\n`;
  // On one connection they arrive together, far faster than they are answered.
  const socket = connect({ port: Number(port), host: hostname, signal: testSignal() });
  let answers = '';
  socket.on('error', () => undefined).on('data', (text) => (answers += text));
  socket.write(get('/k8s/livez').repeat(600) + get('/healthz'));
  const statuses = () => answers.match(/(?<=HTTP\/1\.1 )\d+/g) ?? [];
  await expect.poll(() => statuses().length).toBe(601);
  expect(statuses().indexOf('429')).toBeGreaterThanOrEqual(500);
  expect(statuses().at(-1)).toBe('200');
  expect(answers).toContain('limit of 500 waiting requests');
});

test('the server has come through all that', async () => {
  expect((await product.get('/api/rows', { kind: 'pods', wait: 20 })).coverage.complete).toBe(true);
});
