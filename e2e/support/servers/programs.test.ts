import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { afterEach, beforeEach, expect, onTestFinished, test } from 'vitest';
import { run } from '@/e2e/support/commands';
import { PROGRAMS, releaseInstaller } from './installers';
import { findHelm, findPrograms } from './programs';

let root;
let env;
beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), 'fleetglass-programs-'));
  env = { XDG_CACHE_HOME: join(root, 'cache') };
});
afterEach(() => rmSync(root, { recursive: true }));

function folderWith(folder, names) {
  mkdirSync(folder, { recursive: true });
  for (const name of names) writeFileSync(join(folder, name), name, { mode: 0o755 });
  return folder;
}

test('KUBEBUILDER_ASSETS comes first, then the folder of the API server, then PATH', async () => {
  env.KUBEBUILDER_ASSETS = folderWith(join(root, 'assets'), ['etcd']);
  env.PATH = [
    folderWith(join(root, 'system'), ['etcd', 'kubectl', 'kube-controller-manager']),
    folderWith(join(root, 'server'), ['etcd', 'kubectl', 'kube-apiserver']),
  ].join(':');
  expect(await findPrograms([...PROGRAMS], { env, installers: {} })).toEqual({
    etcd: join(root, 'assets/etcd'),
    kubectl: join(root, 'server/kubectl'),
    'kube-apiserver': join(root, 'server/kube-apiserver'),
    'kube-controller-manager': join(root, 'system/kube-controller-manager'),
  });
});

test('two installs at once leave one complete folder, which later runs reuse', async () => {
  const waiting = [];
  async function install(target) {
    folderWith(target, PROGRAMS);
    await new Promise((resume) => waiting.push(resume) === 2 && waiting.forEach((go) => go()));
  }
  const find = (installers) => findPrograms([...PROGRAMS], { env, installers });
  const [first, second] = await Promise.all([find({ install }), find({ install })]);
  expect(second).toEqual(first);
  expect(await find({})).toEqual(first);
  expect(readdirSync(join(root, 'cache/fleetglass'))).toEqual([basename(dirname(first.etcd))]);
});

test('when no way works, the failure says what to install and why each way failed', async () => {
  const installers = { courier: () => Promise.reject(new Error('no road')) };
  await expect(findPrograms(['etcd'], { env, installers })).rejects.toThrow(
    /needs etcd\. Install.*\n.*etcd not found\n- courier: no road/,
  );
});

test('Helm is installed once, and one on PATH comes before it', async () => {
  const refuse = () => Promise.reject(new Error('no road'));
  await expect(findHelm({ env, install: refuse })).rejects.toThrow(/need Helm.*no road/s);
  const installed = await findHelm({ env, install: async (to) => folderWith(to, ['helm']) });
  expect(await findHelm({ env, install: refuse })).toBe(installed);
  env.PATH = folderWith(join(root, 'system'), ['helm']);
  expect(await findHelm({ env, install: refuse })).toBe(join(root, 'system/helm'));
});

async function releasesOnLoopback(alter = (content) => content) {
  const release = 'etcd-v3.6.5-linux-amd64';
  folderWith(join(root, release), ['etcd']);
  await run('tar', ['-czf', 'etcd.tar.gz', release], { cwd: root });
  const archive = readFileSync(join(root, 'etcd.tar.gz'));
  const sum = (content) => createHash('sha256').update(content).digest('hex');
  const files = {
    [`${release}.tar.gz`]: archive,
    SHA256SUMS: `${sum('')}  other.zip\n${sum(archive)}  ${release}.tar.gz\n`,
  };
  for (const name of PROGRAMS) {
    Object.assign(files, { [name]: alter(name), [`${name}.sha256`]: sum(name) });
  }
  const server = createServer((request, response) => response.end(files[basename(request.url)]));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${server.address().port}`;
  const machine = { platform: 'linux', arch: 'x64' };
  return { releases: releaseInstaller({ kubernetes: url, etcd: url }, machine) };
}

test('downloads that match their checksums are installed', async () => {
  const found = await findPrograms([...PROGRAMS], { env, installers: await releasesOnLoopback() });
  expect(PROGRAMS.map((name) => readFileSync(found[name], 'utf8'))).toEqual(PROGRAMS);
});

test('a download that differs from its checksum installs nothing', async () => {
  const installers = await releasesOnLoopback((content) => content.slice(1));
  await expect(findPrograms(['etcd'], { env, installers })).rejects.toThrow('published checksum');
  expect(readdirSync(join(root, 'cache/fleetglass'))).toEqual([]);
});
