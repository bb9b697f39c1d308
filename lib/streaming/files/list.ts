import type { Caller } from '@/lib/access/caller';
import type { Folder, FolderEntry, FolderRequest } from '@/lib/api/features/files';
import { LIMITS } from '@/lib/api/limits';
import { compareText } from '@/lib/kube/text';
import { BoundedOutput } from '@/lib/streaming/output';
import { demandSuccess } from '@/lib/streaming/run-script';
import { LIST } from '@/lib/streaming/scripts/files';
import type { StreamingServices } from '@/lib/streaming/services';
import { withFileScript } from './file-script';

/** Room for the most entries, twice, with the longest names. */
const OUTPUT_BYTES = 4 * 1024 * 1024;

const TYPES: Record<string, FolderEntry['type']> = { d: 'folder', f: 'file', o: 'other' };

export function listFolder(
  request: FolderRequest,
  caller: Caller,
  services: StreamingServices,
  until: AbortSignal,
): Promise<Folder> {
  const { path = '' } = request;
  const task = {
    script: LIST,
    args: [path],
    action: 'list-files',
    path: path || 'the working directory',
  };
  return services.sessions.within(caller, { pool: 'commands', until }, (session) =>
    withFileScript(request, task, session, services, async ({ script, place, settle }) => {
      const output = await new BoundedOutput(OUTPUT_BYTES).read(script.stdout);
      await demandSuccess(script);
      settle('done');
      return { ...place, ...parseListing(output) };
    }),
  );
}

export function parseListing(output: string): Pick<Folder, 'path' | 'entries' | 'isComplete'> {
  const [path = '', names = '', stats] = output.split('\0');
  const details = new Map(
    [...(stats ?? '').matchAll(/(\d{1,16}) (\d{1,12}) (\S+) \.\/([^/]+)\//g)].map(
      ([, size, time, mode, name]) => [
        name,
        { size: Number(size), modifiedAt: new Date(Number(time) * 1000).toISOString(), mode },
      ],
    ),
  );
  const entries = [...names.matchAll(/([dfo])([l-])\/([^/]+)\//g)]
    .slice(0, LIMITS.folderEntries)
    .map(([, type, link, name]): FolderEntry => {
      const entry = {
        name: name!,
        type: TYPES[type!]!,
        isLink: link === 'l',
        ...details.get(name),
      };
      // The size of a folder says nothing of what is in it.
      return type === 'f' ? entry : { ...entry, size: undefined };
    })
    .sort(
      (left, right) =>
        Number(right.type === 'folder') - Number(left.type === 'folder') ||
        compareText(left.name, right.name),
    );
  return { path, entries, isComplete: stats !== undefined };
}
