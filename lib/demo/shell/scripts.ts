import { buffer } from 'node:stream/consumers';
import { pack } from 'tar-stream';
import { DOWNLOAD, LIST, UPLOAD } from '@/lib/streaming/scripts/files';
import type { SimulatedContainer } from './container';
import { failed, printed, type Outcome } from './shell';

type Answer = (container: SimulatedContainer, path: string) => Outcome | Promise<Outcome>;

/** What Fleetglass's own scripts would print, by their names, since a simulated container cannot run them. */
export const SCRIPT_ANSWERS = new Map<string, Answer>([
  [LIST.name, list],
  [DOWNLOAD.name, download],
  [UPLOAD.name, () => failed('A simulated container cannot be written to.', 43)],
]);

function list(container: SimulatedContainer, path: string): Outcome {
  const entries = [...container.entriesOf(path)];
  if (entries.length === 0) return failed(`${path} is not a folder.`, 44);
  const time = Math.floor(Date.parse(container.pod.metadata.creationTimestamp ?? '') / 1000) || 0;
  const types = entries.map(([name, text]) => `${text === undefined ? 'd' : 'f'}-/${name}/`);
  const stats = entries.map(([name, text]) => {
    const mode = text === undefined ? 'dr-xr-xr-x' : '-r--r--r--';
    return `${Buffer.byteLength(text ?? '')} ${time} ${mode} ./${name}/\n`;
  });
  return printed([path, types.join(''), stats.join('')].join('\0'));
}

async function download(container: SimulatedContainer, path: string): Promise<Outcome> {
  const text = container.files.get(path);
  if (text !== undefined) return printed(`file\n${text}`);
  const files = container.below(path);
  if (files.size === 0) return failed(`${path} does not exist.`, 44);
  const archive = pack();
  for (const [name, content] of files) archive.entry({ name }, content);
  archive.finalize();
  return printed(
    Buffer.concat([Buffer.from('folder\n'), await buffer(archive as AsyncIterable<Buffer>)]),
  );
}
