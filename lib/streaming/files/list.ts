import type { Caller } from '@/lib/access/caller';
import type { Folder, FolderEntry, FolderRequest } from '@/lib/api/features/files';
import { LIMITS } from '@/lib/api/limits';
import { compareText } from '@/lib/kube/text';
import { BoundedOutput } from '@/lib/streaming/output';
import { demandSuccess, type Script } from '@/lib/streaming/script';
import type { StreamingServices } from '@/lib/streaming/services';
import { withFileScript } from './file-script';

/**
 * Prints three parts with a NUL between them: the folder, each entry's type and name, and what `stat`
 * says of them. A name can hold anything but a slash or a NUL, so a slash ends it.
 */
export const LIST: Script = {
  name: 'fleetglass-list',
  text: `folder=\${1:-.}
[ -e "$folder" ] || fail 44 "$folder does not exist."
[ -d "$folder" ] || fail 40 "$folder is not a folder."
[ -r "$folder" ] && cd "$folder" || fail 43 "The container's user may not read $folder."
printf '%s\\000' "$PWD"
set -- ./.[!.]* ./..?* ./*
count=0
for path; do
  if [ -d "$path" ]; then type=d; elif [ -f "$path" ]; then type=f; else type=o; fi
  if [ -L "$path" ]; then link=l; elif [ -e "$path" ]; then link=-; else continue; fi
  printf '%s%s/%s/' $type $link "\${path#./}"
  count=$((count + 1))
  [ $count -le ${LIMITS.folderEntries} ] || exit 0
done
printf '\\000'
stat -c '%s %Y %A %n/' "$@" 2>/dev/null
exit 0`,
};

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
      // The size of a folder or a link says nothing of what is in it.
      return type === 'f' && link !== 'l' ? entry : { ...entry, size: undefined };
    })
    .sort(
      (left, right) =>
        Number(right.type === 'folder') - Number(left.type === 'folder') ||
        compareText(left.name, right.name),
    );
  return { path, entries, isComplete: stats !== undefined };
}
