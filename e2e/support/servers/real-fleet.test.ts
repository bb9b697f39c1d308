import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startRealFleet } from './real-fleet';
import { Supervisor } from './supervisor';

const ODD_NAME = 'arn:aws:eks:eu-west-1:111122223333:cluster/prod';
const CONFIG_MAPS = '/api/v1/namespaces/default/configmaps';

function isListening(url) {
  return new Promise((resolve) => {
    const socket = connect(Number(new URL(url).port), '127.0.0.1');
    socket.on('error', () => resolve(false));
    socket.on('connect', () => socket.end(() => resolve(true)));
  });
}

let fleet;
beforeAll(async () => {
  fleet = await startRealFleet({ clusters: ['east', ODD_NAME], users: ['ann'] });
});
afterAll(() => fleet?.stop());

test('each cluster has its own objects and tokens', async () => {
  const east = fleet.cluster('east');
  const odd = fleet.cluster(ODD_NAME);
  const manifest = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'only-here' } };
  await odd.kubectl(['create', '-f', '-'], JSON.stringify(manifest));
  expect((await odd.request('GET', `${CONFIG_MAPS}/only-here`)).status).toBe(200);
  expect((await east.request('GET', `${CONFIG_MAPS}/only-here`)).status).toBe(404);
  expect((await east.request('GET', CONFIG_MAPS, undefined, { token: odd.token })).status).toBe(
    401,
  );
  await expect(odd.create(CONFIG_MAPS, manifest)).rejects.toThrow('409');
});

test('a user is known by token or certificate, and starts without permissions', async () => {
  const east = fleet.cluster('east');
  const denied = await east.request('GET', CONFIG_MAPS, undefined, { token: east.tokenOf('ann') });
  expect(denied.json).toMatchObject({ code: 403, message: expect.stringContaining('"ann"') });

  const client = await fleet.ca.issueClient('bob', ['team/a']);
  const path = '/apis/authentication.k8s.io/v1/selfsubjectreviews';
  const review = await east.request('POST', path, {}, { token: '', client });
  expect(review.json.status.userInfo).toMatchObject({
    username: 'bob',
    groups: ['team/a', 'system:authenticated'],
  });
});

test('a watch from before a compaction gets 410 Expired', async () => {
  const east = fleet.cluster('east');
  const events = '/api/v1/namespaces/default/events';
  const { resourceVersion } = (await east.request('GET', events)).json.metadata;
  for (const name of ['a', 'b']) await east.create(CONFIG_MAPS, { metadata: { name } });
  await fleet.compact();
  await fleet.compact();
  const watch = await east.request('GET', `${events}?watch=1&resourceVersion=${resourceVersion}`);
  expect(watch.json).toMatchObject({ type: 'ERROR', object: { code: 410 } });
});

test('a killed server returns on its port without what was deleted meanwhile', async () => {
  const east = fleet.cluster('east');
  for (const name of ['kept', 'lost']) await east.create(CONFIG_MAPS, { metadata: { name } });
  await east.kill();
  await expect(east.request('GET', '/version')).rejects.toThrow('ECONNREFUSED');
  await east.deleteStored('configmaps/default/lost');
  await expect(east.deleteStored('configmaps/default/lost')).rejects.toThrow('no key');
  await east.restart();
  expect((await east.request('GET', `${CONFIG_MAPS}/kept`)).status).toBe(200);
  expect((await east.request('GET', `${CONFIG_MAPS}/lost`)).status).toBe(404);
});

test('stopping, even twice, leaves no server and no file', async () => {
  await Promise.all([fleet.stop(), fleet.stop()]);
  const urls = [fleet.etcdUrl, fleet.cluster('east').url, fleet.cluster(ODD_NAME).url];
  expect(await Promise.all(urls.map(isListening))).toEqual([false, false, false]);
  expect(existsSync(fleet.kubeconfig)).toBe(false);
});

test('nothing outlives a test process that is killed outright', async () => {
  const script = `
    const { startRealFleet } = await import('${new URL('real-fleet.ts', import.meta.url)}');
    console.log(JSON.stringify(await startRealFleet({ clusters: [] })));`;
  const owner = spawn(process.execPath, ['--import=tsx', '--input-type=module', '-e', script], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(() => void owner.kill('SIGKILL'));
  const [line] = await once(createInterface(owner.stdout), 'line');
  const { etcdUrl, kubeconfig } = JSON.parse(line);
  expect(await isListening(etcdUrl)).toBe(true);
  owner.kill('SIGKILL');
  await expect.poll(() => isListening(etcdUrl)).toBe(false);
  await expect.poll(() => existsSync(kubeconfig)).toBe(false);
});

test('a server that fails to start is reported with the end of its log', async () => {
  const supervisor = new Supervisor();
  onTestFinished(() => supervisor.stop());
  const start = supervisor.start('/bin/sh', ['-c', 'echo bad flag >&2'], async () => false);
  await expect(start).rejects.toThrow(/ended before it was ready:\nbad flag/);
});
