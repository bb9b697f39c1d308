import { once } from 'node:events';
import { posix } from 'node:path';
import { PassThrough, Readable, type Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { extract, pack, type Header, type Pack } from 'tar-stream';

/** The file that is added to an archive from which something is missing. */
export const LEFT_OUT = 'LEFT-OUT.txt';

const MOST_NAMED = 1000;
const PERMISSION_BITS = 0o777;

/** Whether a path stays below the folder in which it starts, on any system. */
function onlyDescends(path: string): boolean {
  return !/^[/\\]|^[a-z]:|\0/i.test(path) && !path.split(/[/\\]/).includes('..');
}

/** Why an entry is not safe to unpack, or ''. Links that only descend cannot lead out, even in a chain. */
function hazardOf({ name, type, linkname }: Header): string {
  if (!onlyDescends(name)) return 'its path leads out of the folder';
  if (type === 'symlink' || type === 'link') {
    const isSafe = linkname && onlyDescends(linkname) && posix.normalize(`${name}/`) !== './';
    return isSafe ? '' : `it is a link to ${JSON.stringify(linkname)}`;
  }
  return type === 'file' || type === 'directory' ? '' : `it is a ${type ?? 'special file'}`;
}

/**
 * A container's tar archive of `.`, written anew under the folder's name. The container's `tar` may
 * say anything, so entries that could write outside the folder are left out, with owners and setuid
 * bits. `finish` is called at the end: it gives the complaints of `tar`, or throws if the archive is cut short.
 */
export function safeArchive(
  source: Readable,
  folder: string,
  finish: () => Promise<string>,
): AsyncIterable<Uint8Array> {
  const packed = pack();
  const output = new PassThrough();
  pipeline(packed as AsyncIterable<Uint8Array>, output).catch(() => undefined);
  copyEntries(source, folder, packed, output)
    .then(async (skipped) => {
      const notes = [...skipped, await finish()].filter(Boolean).join('\n');
      // Beside the folder, so that nothing in the archive can take its place.
      if (notes) packed.entry({ name: `${folder}-${LEFT_OUT}` }, `${notes}\n`);
      packed.finalize();
    })
    .catch((error: Error) => packed.destroy(error));
  return output;
}

async function copyEntries(
  source: Readable,
  folder: string,
  packed: Pack,
  output: Writable,
): Promise<string[]> {
  const entries = extract();
  pipeline(source, entries as unknown as NodeJS.WritableStream).catch(() => undefined);
  const skipped: string[] = [];
  let more = 0;
  for await (const entry of entries) {
    const { name, type, linkname, mode, mtime, size } = entry.header;
    const hazard = hazardOf(entry.header);
    if (hazard) {
      if (skipped.length < MOST_NAMED)
        skipped.push(`${JSON.stringify(name)}: ${hazard}.`.slice(0, 1000));
      else more++;
      entry.resume();
      continue;
    }
    // tar-stream holds back only the bodies of files.
    if (output.writableNeedDrain) await once(output, 'drain');
    const header = {
      name: posix.join(folder, name),
      type,
      mode: mode & PERMISSION_BITS,
      mtime,
      size: type === 'file' ? size : 0,
      // A hard link names its target from the archive's root, and a symbolic one from its own folder.
      linkname: type === 'link' ? posix.join(folder, linkname) : linkname,
    };
    if (type === 'file') {
      await pipeline(
        Readable.from(entry),
        packed.entry(header) as unknown as NodeJS.WritableStream,
      );
    } else {
      entry.resume();
      await new Promise((resolve) => packed.entry(header, resolve));
    }
  }
  return more > 0 ? [...skipped, `${more} more entries.`] : skipped;
}
