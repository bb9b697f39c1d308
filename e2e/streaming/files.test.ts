import { randomBytes } from 'node:crypto';
import {
  chmodSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  statSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { run } from '@/e2e/support/commands';
import { openSocket } from '@/e2e/support/product/sockets';
import { addRunningPod } from '@/e2e/support/servers/running-pods';
import { LIMITS } from '@/lib/api/limits';
import { auditOf, inPod, useTestbed } from './testbed';

const bed = useTestbed();
const ODD_NAMES = [
  '-rf',
  ' lead',
  '$(touch ran)',
  'it\'s "a" *',
  'two\nlines',
  '日本 🚀',
  '.hidden',
  '..dots',
  '-',
];

let home;
beforeAll(async () => {
  await addRunningPod(bed.east, 'files');
  home = bed.kubelet.folderOf('default/files');
});

function folderWith(name, files = {}) {
  const folder = join(home, name);
  mkdirSync(folder);
  for (const [file, content] of Object.entries(files)) writeFileSync(join(folder, file), content);
  return folder;
}

const list = (path) => bed.product.get('/api/files', { ...inPod('files'), path });
const download = (path, init) =>
  bed.product.fetch(
    `/api/files/download?${new URLSearchParams({ ...inPod('files'), path })}`,
    init,
  );
const bytesOf = async (response) => Buffer.from(await response.arrayBuffer());

async function upload(path, bytes, more = {}) {
  const socket = openSocket(bed.product, '/api/files/upload', {
    ...inPod('files'),
    path,
    size: bytes.length,
    ...more,
  });
  await socket.send(bytes);
  return socket.ended;
}

test('any name is uploaded, listed and downloaded as it is, and none is run', async () => {
  const folder = folderWith('odd $names');
  await Promise.all(
    ODD_NAMES.map(async (name) => {
      expect(await upload(join(folder, name), Buffer.from(name))).toEqual({
        type: 'end',
        exitCode: 0,
      });
      expect(await (await download(join(folder, name))).text()).toBe(name);
    }),
  );
  const { entries, isComplete, path } = await list(folder);
  expect([path, isComplete]).toEqual([folder, true]);
  expect(Object.fromEntries(entries.map(({ name, size }) => [name, size]))).toEqual(
    Object.fromEntries(ODD_NAMES.map((name) => [name, Buffer.byteLength(name)])),
  );
  expect(readdirSync(folder).sort()).toEqual(ODD_NAMES.toSorted());
  expect(readdirSync(home)).not.toContain('ran');
});

test('a listing starts in the working directory, puts folders first, and marks links', async () => {
  const folder = folderWith('kinds', { a: 'one' });
  mkdirSync(join(folder, 'z'));
  symlinkSync('z', join(folder, 'to-folder'));
  symlinkSync('nothing', join(folder, 'broken'));
  expect((await list('')).path).toBe(home);
  expect((await list(folder)).entries).toMatchObject([
    { name: 'to-folder', type: 'folder', isLink: true },
    { name: 'z', type: 'folder', isLink: false },
    { name: 'a', type: 'file', size: 3, mode: expect.stringMatching(/^-rw/) },
    { name: 'broken', type: 'other', isLink: true },
  ]);
});

test('a folder past the limit is listed in part, and says so', async () => {
  const files = Object.fromEntries(Array.from({ length: 5001 }, (_, index) => [index, '']));
  const { entries, isComplete } = await list(folderWith('crowded', files));
  expect([entries.length, isComplete]).toEqual([5000, false]);
});

test('large, empty and replaced files arrive whole, and a replaced one keeps its mode', async () => {
  const path = join(folderWith('copies', { tool: 'old' }), 'tool');
  chmodSync(path, 0o750);
  const bytes = randomBytes(20_000_000);
  expect((await upload(path, bytes)).error).toMatchObject({
    code: 'conflict',
    reason: 'AlreadyExists',
  });
  expect(readFileSync(path, 'utf8')).toBe('old');
  expect(await upload(path, bytes, { overwrite: true })).toMatchObject({ type: 'end' });
  expect(statSync(path).mode & 0o777).toBe(0o750);
  expect((await bytesOf(await download(path))).equals(bytes)).toBe(true);
  expect(await upload(path, Buffer.alloc(0), { overwrite: true })).toMatchObject({ type: 'end' });
  expect(await (await download(path)).text()).toBe('');
  expect(
    (await auditOf(bed.product, 'copies/tool')).map(
      ({ action, outcome }) => `${action} ${outcome}`,
    ),
  ).toEqual(['upload failed', 'upload done', 'download done', 'upload done', 'download done']);
});

test.each([0, 65_535, 65_536, 3 * 65_536 + 1])(
  'an upload of %i bytes arrives whole',
  async (size) => {
    const path = join(folderWith(`size-${size}`), 'file');
    const bytes = randomBytes(size);
    expect(await upload(path, bytes)).toEqual({ type: 'end', exitCode: 0 });
    expect(readFileSync(path).equals(bytes)).toBe(true);
  },
);

test('an upload goes through a link, and replaces nothing that is not a file', async () => {
  const folder = folderWith('linked', { real: 'old' });
  const link = join(folder, 'link');
  const pipe = join(folder, 'pipe');
  symlinkSync('real', link);
  await run('mkfifo', [pipe]);
  expect(await upload(link, Buffer.from('new'), { overwrite: true })).toMatchObject({
    type: 'end',
  });
  expect([readlinkSync(link), readFileSync(join(folder, 'real'), 'utf8')]).toEqual(['real', 'new']);
  expect((await upload(pipe, Buffer.from('new'), { overwrite: true })).error.message).toBe(
    `${pipe} is not a regular file.`,
  );
});

test('a HEAD of a download keeps no place among the copies', async () => {
  const path = join(folderWith('head', { file: 'text' }), 'file');
  for (let count = 0; count <= LIMITS.commandsPerUser; count++) {
    await expect.poll(async () => (await download(path, { method: 'HEAD' })).status).toBe(200);
  }
  await expect.poll(async () => (await download(path)).text()).toBe('text');
});

test('an upload that is cut short leaves the old file, and no part of the new one', async () => {
  const folder = folderWith('cut', { config: 'old' });
  const request = {
    ...inPod('files'),
    path: join(folder, 'config'),
    size: 9_000_000,
    overwrite: true,
  };
  const socket = openSocket(bed.product, '/api/files/upload', request);
  await socket.send(Buffer.alloc(3_000_000));
  expect(readdirSync(folder)).toHaveLength(2);
  socket.socket.terminate();
  await expect.poll(() => readdirSync(folder)).toEqual(['config']);
  expect(readFileSync(join(folder, 'config'), 'utf8')).toBe('old');
});

test.each(['file', 'folder'])(
  'the download of a %s that is cut short fails, and does not end as if whole',
  async (type) => {
    const folder = folderWith(`huge-${type}`, { sparse: '' });
    truncateSync(join(folder, 'sparse'), 500_000_000);
    const response = await download(type === 'file' ? join(folder, 'sparse') : folder);
    expect(response.status).toBe(200);
    bed.kubelet.cut();
    await expect(response.arrayBuffer()).rejects.toThrow();
    await expect
      .poll(() => auditOf(bed.product, `huge-${type}`))
      .toMatchObject([{ outcome: 'failed' }]);
  },
);

test('a folder arrives as an archive, in which the links of a ConfigMap volume work', async () => {
  const folder = folderWith('volume');
  mkdirSync(join(folder, '..2027'));
  writeFileSync(join(folder, '..2027', 'key'), 'value');
  symlinkSync('..2027', join(folder, '..data'));
  symlinkSync('..data/key', join(folder, 'key'));
  symlinkSync('../..', join(folder, 'up'));
  const response = await download(`${folder}/`);
  expect(response.headers.get('content-disposition')).toBe('attachment; filename="volume.tar"');
  const cwd = folderWith('unpacked', { archive: await bytesOf(response) });
  await run('tar', ['-xf', 'archive'], { cwd });
  expect(readdirSync(join(cwd, 'volume'))).toEqual(['..2027', '..data', 'key']);
  expect(readFileSync(join(cwd, 'volume', 'key'), 'utf8')).toBe('value');
  expect(readFileSync(join(cwd, 'volume-LEFT-OUT.txt'), 'utf8')).toBe(
    '"./up": it is a link to "../..".\n',
  );
});

test('each mistake names its cause', async () => {
  const folder = folderWith('mistakes', { file: '' });
  const refusalOf = async (response) => [response.status, (await response.json()).error.message];
  expect(await refusalOf(await download(`${folder}/none`))).toEqual([
    404,
    `${folder}/none does not exist.`,
  ]);
  expect(await refusalOf(await download('/dev/zero'))).toEqual([
    400,
    expect.stringContaining('neither a file nor a folder'),
  ]);
  expect(await refusalOf(await download('etc'))).toEqual([
    400,
    expect.stringContaining('begins with /'),
  ]);
  await expect(list(`${folder}/file`)).rejects.toThrow('is not a folder');
  expect((await upload(`${folder}/none/a`, Buffer.of(1))).error.message).toBe(
    `The folder ${folder}/none does not exist.`,
  );
  expect((await upload(folder, Buffer.of(1), { overwrite: true })).error.message).toBe(
    `${folder} is a folder.`,
  );
  bed.kubelet.withoutShell('default/files/app');
  await expect(list(folder)).rejects.toThrow('has no shell');
});
