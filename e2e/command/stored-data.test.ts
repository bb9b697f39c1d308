import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Libsql from 'libsql';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { contextOf, kubeconfigOf, scratchFolder } from '@/e2e/support/kubeconfigs';
import { simulate, testSignal } from '@/e2e/support/local-fleet';
import { pod } from '@/e2e/support/objects';
import { post } from '@/e2e/support/product/actions';
import { runIn } from '@/e2e/support/product/interpret-command';
import { clientOf, startProduct } from '@/e2e/support/product/product';
import { healthRule, putRule, saveRule } from '@/e2e/support/product/rules';
import { asUser, behindProxy } from '@/e2e/support/product/team';

async function site() {
  const cluster = await simulate('east');
  const { folder, write } = scratchFolder(testSignal());
  const data = join(folder, 'data');
  const args = ['--kubeconfig', write('config', kubeconfigOf({ east: contextOf(cluster) }))];
  async function start(how = (given) => ({ args: given })) {
    const product = await startProduct(how([...args, '--data-dir', data]));
    onTestFinished(() => product.stop());
    return product;
  }
  return {
    cluster,
    folder,
    data,
    write,
    start,
    run: (...words) => runIn(folder, [...words, '--data-dir', data]),
  };
}

const saveView = (product, name) => post(product, '/api/views', { name, path: '/' });
const namesOf = async (product, path) => (await product.get(path)).items.map(({ name }) => name);

test('a backup of a running server brings all of it back, and what it replaces is kept', async () => {
  const { cluster, folder, data, start, run } = await site();
  const first = await start();
  await expect.poll(async () => (await first.get('/api/changes')).coverage.complete).toBe(true);
  cluster.put('pods', pod('web'));
  await expect.poll(() => namesOf(first, '/api/changes')).toEqual(['web']);
  await saveRule(first, healthRule('size', 'return true'));
  await saveView(first, 'Before');
  expect((await run('backup', 'kept')).out).toContain('Copied fleetglass.db and history.db');
  expect(statSync(join(folder, 'kept', 'fleetglass.db')).mode & 0o777).toBe(0o600);
  expect((await run('backup', 'kept')).err).toContain('overwrites nothing');

  await saveView(first, 'After');
  expect(await run('restore', 'kept')).toMatchObject({
    code: 1,
    err: expect.stringContaining('another Fleetglass is running'),
  });
  await first.stop('SIGKILL');
  const aside = /now in (.*)\.$/m.exec((await run('restore', 'kept')).out)[1];
  const second = await start();
  expect(await namesOf(second, '/api/views')).toEqual(['Before']);
  expect(await namesOf(second, '/api/interpreters')).toEqual(['size']);
  expect(await namesOf(second, '/api/audit')).toEqual(['size']);
  expect(await namesOf(second, '/api/changes')).toEqual(['web']);

  await second.stop();
  expect((await run('restore', aside)).code).toBe(0);
  expect(await namesOf(await start(), '/api/views')).toEqual(['After', 'Before']);
  expect(readdirSync(data).filter((name) => name.startsWith('.'))).toEqual([]);
});

test('a revoked credential comes back neither with a backup nor with a lost database', async () => {
  const { data, start, run } = await site();
  let product = await start(behindProxy);
  const issue = async (name) =>
    parse(await (await asUser(product, name).fetch('/api/kubeconfig')).text()).users[0].user.token;
  const tokens = [await issue('ann'), await issue('bob')];
  const statusOf = async (token) =>
    (await clientOf(product.url, { authorization: `Bearer ${token}` }).fetch('/api/views')).status;
  await run('backup', 'kept');
  const [{ id }] = (await asUser(product, 'ann').get('/api/credentials')).items;
  await asUser(product, 'ann').fetch(`/api/credentials?id=${id}`, { method: 'DELETE' });
  async function statusesAfter(change) {
    await product.stop();
    await change();
    product = await start(behindProxy);
    return Promise.all(tokens.map(statusOf));
  }

  expect(await statusesAfter(() => run('restore', 'kept'))).toEqual([401, 200]);
  const truncate = async () => {
    writeFileSync(join(data, 'fleetglass.db'), '');
    await expect(start(behindProxy)).rejects.toThrow(/fleetglass\.db: it is damaged/);
    expect((await run('restore', 'kept')).code).toBe(0);
  };
  expect(await statusesAfter(truncate)).toEqual([401, 401]);
  tokens.push(await issue('cat'));
  expect(await statusesAfter(() => rmSync(data, { recursive: true }))).toEqual([401, 401, 401]);
});

test('a damaged backup is refused before anything is replaced', async () => {
  const { folder, data, write, start, run } = await site();
  await (await start()).stop();
  await run('backup', 'kept');
  const backup = join(folder, 'kept', 'history.db');
  const live = join(data, 'fleetglass.db');
  writeFileSync(backup, readFileSync(backup).fill(7, 4096, 12_288));
  const before = readFileSync(live);
  expect((await run('restore', 'kept')).err).toContain(`${backup}: it is damaged. --skip-history`);
  write('cut/fleetglass.db', '');
  expect((await run('restore', 'cut')).err).toContain('fleetglass.db: it is empty');
  expect((await run('backup', 'config')).err).toContain('config is no empty folder');
  expect((await run('restore', 'nowhere')).err).toContain('There is no fleetglass.db in');
  expect(readFileSync(live)).toEqual(before);
  expect((await run('restore', 'kept', '--skip-history')).code).toBe(0);
});

test('a second server on a data folder is refused, and the first goes on', async () => {
  const { data, start } = await site();
  const first = await start();
  await expect(start()).rejects.toThrow(`${data}: it is locked, because another Fleetglass`);
  expect((await saveView(first, 'Still')).status).toBe(200);
});

test('a save into a locked database says so, and works once the lock is gone', async () => {
  const { data, start } = await site();
  const product = await start();
  const other = new Libsql(join(data, 'fleetglass.db'));
  onTestFinished(() => other.close());
  other.exec('BEGIN IMMEDIATE');
  const refused = await saveView(product, 'Mine');
  expect([refused.status, await refused.text()]).toEqual([
    503,
    expect.stringContaining('another program has locked it'),
  ]);
  other.exec('ROLLBACK');
  expect((await putRule(product, healthRule('size', 'return true'))).status).toBe(200);
});

test('a damaged history is left alone and named, and the dashboard goes on', async () => {
  const { cluster, data, start } = await site();
  await (await start()).stop();
  const file = join(data, 'history.db');
  expect(existsSync(`${file}-wal`) ? statSync(`${file}-wal`).size : 0).toBe(0);
  writeFileSync(file, 'notes '.repeat(1000));
  cluster.put('pods', pod('web'));
  const product = await start();
  await expect
    .poll(async () => (await product.get('/api/clusters')).warnings)
    .toEqual([expect.stringContaining(`${file}: it is damaged`)]);
  expect((await product.get('/api/rows', { kind: 'pods', wait: 20 })).total).toBe(1);
  expect(readFileSync(file, 'utf8')).toBe('notes '.repeat(1000));
});
