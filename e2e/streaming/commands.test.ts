import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test, vi } from 'vitest';
import { post } from '@/e2e/support/product/actions';
import { execIn, openSocket } from '@/e2e/support/product/sockets';
import { addRunningPod, isRunning, uniqueSleep } from '@/e2e/support/servers/running-pods';
import { crashing, deploy } from '@/e2e/support/servers/workloads';
import { auditOf, inPod, useTestbed } from './testbed';

const bed = useTestbed(['prod-west']);
const CARTS = ['east', 'prod-west'].map((cluster) => ({
  ...inPod('cart', cluster),
  kind: 'deployments',
}));

beforeAll(async () => {
  for (const { cluster } of CARTS) {
    const cart = await deploy(bed.fleet.cluster(cluster), 'cart');
    for (const suffix of ['a', 'b']) await cart.addPod(suffix);
    if (cluster === 'east') await cart.addPod('c', crashing(2));
    await addRunningPod(bed.fleet.cluster(cluster), 'solo');
  }
  await deploy(bed.east, 'idle');
  const total = async () => (await bed.product.get('/api/rows', { kind: 'pods' })).total;
  await vi.waitFor(async () => expect(await total()).toBe(7), { timeout: 45_000 });
});

const inSolo = async (request) =>
  (await execIn(bed.product, { targets: [inPod('solo')], ...request }))[0];
const preview = async (request) => (await post(bed.product, '/api/exec/preview', request)).json();

test('a command runs in every pod of workloads in several clusters, and equal results share a digest', async () => {
  const command = [
    'sh',
    '-c',
    'case $HOSTNAME in *a) echo this ;; *) echo that >&2; exit 3 ;; esac',
  ];
  const targets = [...CARTS, inPod('cart-5d9c-a'), { ...CARTS[0], name: 'idle' }];
  const results = await execIn(bed.product, { command, targets, confirmation: '2 clusters' });
  const byPod = Object.fromEntries(
    results.map((one) => [`${one.target.cluster}/${one.target.name}`, one]),
  );
  expect(results).toHaveLength(6);
  expect(byPod).toMatchObject({
    'east/cart-5d9c-a': { container: 'app', exitCode: 0, stdout: 'this\n', stderr: '' },
    'east/cart-5d9c-b': { exitCode: 3, stdout: '', stderr: 'that\n' },
    'east/cart-5d9c-c': {
      exitCode: null,
      error: 'The container app is not running: CrashLoopBackOff.',
    },
    'east/idle': { exitCode: null, error: 'idle has no pod.' },
    'prod-west/cart-5d9c-a': { digest: byPod['east/cart-5d9c-a'].digest },
    'prod-west/cart-5d9c-b': { digest: byPod['east/cart-5d9c-b'].digest },
  });
  expect(new Set(results.map(({ digest }) => digest)).size).toBe(4);
});

test('a preview finds the pods of a query, with its coverage and the confirmation', async () => {
  const found = await preview({ query: { kind: 'deployments', q: 'name:cart' } });
  expect(found).toMatchObject({
    confirmation: { phrase: '2 clusters' },
    coverage: { complete: true },
  });
  expect(found.targets).toEqual(
    Array(5).fill(expect.objectContaining({ kind: 'pods', uid: expect.any(String) })),
  );
  expect(await preview({ query: { kind: 'pods', q: 'solo', cluster: ['east'] } })).toMatchObject({
    targets: [inPod('solo')],
    confirmation: null,
  });
});

test('nothing reaches a protected cluster without its name', async () => {
  const pod = inPod('solo', 'prod-west');
  const execs = bed.kubelets['prod-west'].execs.length;
  const file = { ...pod, path: '/tmp/a', size: 1, confirmation: 'east' };
  const answers = [
    await post(bed.product, '/api/exec', { command: ['true'], targets: [pod] }),
    await post(bed.product, '/api/forwards', { ...pod, port: 80 }),
    await bed.product.fetch(`/api/files?${new URLSearchParams(file)}`),
    await bed.product.fetch(`/api/files/download?${new URLSearchParams(file)}`),
  ];
  const errors = [
    ...(await Promise.all(answers.map(async (answer) => (await answer.json()).error))),
    (await openSocket(bed.product, '/api/terminal', pod).ended).error,
    (await openSocket(bed.product, '/api/files/upload', file).ended).error,
  ];
  expect(answers.map(({ status }) => status)).toEqual(Array(4).fill(428));
  expect(errors).toMatchObject(
    Array(6).fill({ code: 'confirmation-required', confirmation: { phrase: 'prod-west' } }),
  );
  expect(bed.kubelets['prod-west'].execs).toHaveLength(execs);
  expect(
    await inSolo({ command: ['true'], targets: [pod], confirmation: 'prod-west' }),
  ).toMatchObject({ exitCode: 0 });
});

test('the words reach the container as they are, and the audit log has them but no output', async () => {
  const command = ['printf', '[%s]', 'a b', '$(id) & `id`', '', "it's", '日本&x=1#%', 'quoted'];
  expect((await inSolo({ command })).stdout).toBe(
    "[a b][$(id) & `id`][][it's][日本&x=1#%][quoted]",
  );
  expect(bed.kubelet.execs.at(-1)).toMatchObject({ command, tty: false });
  const [entry] = await auditOf(bed.product, 'quoted');
  expect(entry).toMatchObject({
    action: 'exec',
    name: 'solo',
    outcome: 'done',
    message: 'Exit code 0.',
  });
  expect(entry.detail).toBe(
    "In app: printf '[%s]' 'a b' '$(id) & `id`' '' 'it'\\''s' '日本&x=1#%' quoted",
  );
  expect(await inSolo({ command: ['echo $# $((6 * 7)); exit 9'], shell: true })).toMatchObject({
    exitCode: 9,
    stdout: '0 42\n',
  });
});

test('the audit log has a long command to its end', async () => {
  const script = `: ${'x'.repeat(8000)}; echo its-end`;
  await inSolo({ command: [script], shell: true });
  expect(await auditOf(bed.product, 'its-end')).toMatchObject([{ detail: `In app: ${script}` }]);
});

test('output past 1 MiB is dropped at the end of a character, and the exit code is still the true one', async () => {
  const result = await inSolo({ command: ['sh', '-c', 'yes 日本 | head -c 9000000; exit 4'] });
  expect(result).toMatchObject({ exitCode: 4, truncated: true });
  expect(result.stdout).toBe('日本\n'.repeat(Math.floor(2 ** 20 / 7)) + '日');
});

test('a command that outlasts its timeout is ended, however it was given', async () => {
  const sleeps = Array.from({ length: 3 }, uniqueSleep);
  const requests = [
    { command: sleeps[0].split(' ') },
    { command: ['sh', '-c', sleeps[1]] },
    { command: [`cd / && ${sleeps[2]}`], shell: true },
  ];
  const results = await Promise.all(
    requests.map((request) => inSolo({ ...request, timeoutSeconds: 2 })),
  );
  expect(results).toMatchObject(
    Array(3).fill({ exitCode: null, error: 'It did not finish within 2 s. It was ended.' }),
  );
  await expect.poll(() => sleeps.filter(isRunning)).toEqual([]);
});

test('no more pods than asked for run at a time, and leaving ends those and starts no others', async () => {
  const folder = join(bed.kubelet.folderOf('default/solo'), 'started');
  mkdirSync(folder);
  const sleep = uniqueSleep();
  const request = {
    command: [`mktemp -p '${folder}'; ${sleep}`],
    shell: true,
    parallelism: 2,
    targets: ['solo', 'cart-5d9c-a', 'cart-5d9c-b'].map((name) => inPod(name)),
  };
  const response = await post(bed.product, '/api/exec', request);
  await expect.poll(() => readdirSync(folder).length === 2 && isRunning(sleep)).toBe(true);
  await response.body.cancel();
  const ended = { outcome: 'unknown', message: 'The run was cancelled. It was ended.' };
  await expect.poll(() => auditOf(bed.product, 'mktemp')).toMatchObject([ended, ended]);
  expect([isRunning(sleep), readdirSync(folder).length]).toEqual([false, 2]);
});

test.each([
  [{ command: 'df -h' }, 'bad-request', 'command must be a list of words'],
  [{ command: [] }, 'bad-request', 'command must name a program'],
  [{ command: ['a'.repeat(20_000)] }, 'limit-exceeded', '16 KiB'],
  [{ targets: Array(1001).fill(inPod('solo')) }, 'limit-exceeded', '1,000 pods'],
  [{ targets: [{ ...inPod('solo'), namespace: '' }] }, 'bad-request', 'needs a namespace'],
])('a mistake is refused with its cause: %#', async (change, code, cause) => {
  const answer = await post(bed.product, '/api/exec', {
    command: ['true'],
    targets: [inPod('solo')],
    ...change,
  });
  expect((await answer.json()).error).toMatchObject({
    code,
    message: expect.stringContaining(cause),
  });
});

test('a lost cluster fails its own pods, and the others still run', async () => {
  await bed.fleet.cluster('prod-west').kill();
  const targets = [inPod('solo', 'prod-west'), inPod('solo')];
  const results = await execIn(bed.product, {
    command: ['true'],
    targets,
    confirmation: '2 clusters',
  });
  expect(
    Object.fromEntries(results.map(({ target, exitCode }) => [target.cluster, exitCode])),
  ).toEqual({ east: 0, 'prod-west': null });
});
