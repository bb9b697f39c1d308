import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import fc from 'fast-check';
import { extract, pack } from 'tar-stream';
import { expect, test } from 'vitest';
import { run } from '@/e2e/support/commands';
import { scratchFolder } from '@/e2e/support/kubeconfigs';
import { testSignal } from '@/e2e/support/local-fleet';
import { safeArchive } from './archive';

function archiveOf(headers) {
  const archive = pack();
  for (const header of headers) archive.entry(header, header.type ? '' : 'text');
  archive.finalize();
  return buffer(archive);
}

const cleaned = (bytes, complaint = '') =>
  buffer(safeArchive(Readable.from([bytes]), 'app', async () => complaint));

async function entriesOf(bytes) {
  const entries = [];
  const archive = extract();
  archive.end(bytes);
  for await (const entry of archive)
    entries.push({ ...entry.header, text: `${await buffer(entry)}` });
  return entries;
}

test('paths and links that lead out, and special files, are left out and named', async () => {
  const unsafe = [
    { name: '../above' },
    { name: './a/../../above' },
    { name: '/etc/cron.d/job' },
    { name: 'C:/Windows/file' },
    { name: './..\\above' },
    { name: './link', type: 'symlink', linkname: '/etc' },
    { name: './link', type: 'symlink', linkname: 'a/../..' },
    { name: './hard', type: 'link', linkname: '../secret' },
    { name: './', type: 'symlink', linkname: 'sibling' },
    { name: './disk', type: 'block-device' },
  ];
  const archive = await archiveOf([...unsafe, { name: './tool', mode: 0o6755, uid: 7 }]);
  const [tool, notes, ...more] = await entriesOf(
    await cleaned(archive, 'tar: ./key: Permission denied'),
  );
  expect([tool, notes.name, more]).toMatchObject([
    { name: 'app/tool', mode: 0o755, uid: 0, text: 'text' },
    'app-LEFT-OUT.txt',
    [],
  ]);
  expect(notes.text.trim().split('\n')).toEqual([
    ...unsafe.map(({ name }) => expect.stringContaining(JSON.stringify(name))),
    'tar: ./key: Permission denied',
  ]);
});

test('an archive that is cut short, or is none, fails', async () => {
  const archive = await archiveOf([{ name: './a' }, { name: './b' }]);
  await expect(cleaned(archive.subarray(0, 1200))).rejects.toThrow();
  await expect(cleaned(Buffer.alloc(2048, 'not an archive '))).rejects.toThrow();
});

test('whatever a container sends, all that tar unpacks is inside the folder', async () => {
  const path = fc
    .array(fc.constantFrom('a', 'b', '..', '.'), { minLength: 1, maxLength: 3 })
    .map((parts) => parts.join('/'));
  const header = fc.record({
    name: path,
    linkname: path,
    type: fc.constantFrom(undefined, 'directory', 'symlink', 'link'),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(header, { minLength: 3, maxLength: 12 }), async (headers) => {
      const scratch = scratchFolder(testSignal());
      const archive = scratch.write('1/2/3/archive', await cleaned(await archiveOf(headers)));
      const cwd = realpathSync(join(archive, '..'));
      // tar refuses entries that contradict each other, and unpacks the rest.
      await run('tar', ['--absolute-names', '-xf', archive], { cwd }).catch(() => undefined);
      const found = (await run('find', [realpathSync(scratch.folder), '-mindepth', '4']))
        .trim()
        .split('\n');
      const strays = found.filter(
        (one) => existsSync(one) && !realpathSync(one).startsWith(join(cwd, 'app')),
      );
      expect(strays).toEqual([join(cwd, 'archive')]);
      expect(readdirSync(join(cwd, '..'))).toEqual(['3']);
    }),
    { numRuns: 40 },
  );
});

test('entries without a body are read only as fast as the archive is', async () => {
  const entry = (await archiveOf([{ name: './empty', type: 'directory' }])).subarray(0, 512);
  let read = 0;
  function* entries() {
    for (; read < 20_000; read++) yield entry;
  }
  const archive = safeArchive(Readable.from(entries()), 'app', async () => '');
  for (let turn = 0; turn < 200; turn++) await new Promise(setImmediate);
  expect(read).toBeLessThan(2000);
  expect((await buffer(archive)).length).toBe(20_002 * 512);
});
