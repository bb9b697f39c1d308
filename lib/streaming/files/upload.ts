import type { Caller } from '@/lib/access/caller';
import type { UploadRequest } from '@/lib/api/features/files';
import type { SocketChannel } from '@/lib/operations/socket-channel';
import { readLine } from '@/lib/streaming/output';
import { demandSuccess, type Script } from '@/lib/streaming/script';
import type { StreamingServices } from '@/lib/streaming/services';
import { withinSocket } from '@/lib/streaming/socket-session';
import { withFileScript } from './file-script';

/**
 * Writes beside the file and renames, so that a copy which is cut short leaves the old file whole. A
 * replaced file keeps its mode and, where that is allowed, its owner.
 */
export const UPLOAD: Script = {
  name: 'fleetglass-upload',
  text: `file=$1 size=$2 overwrite=$3 part=\${1%/*}/.fleetglass-$4
refuse_existing() {
  [ ! -d "$file" ] || fail 40 "$file is a folder."
  [ $overwrite = true ] || { [ ! -e "$file" ] && [ ! -L "$file" ]; } || fail 49 "$file exists."
}
[ -d "\${file%/*}/" ] || fail 44 "The folder \${file%/*} does not exist."
refuse_existing
trap 'rm -f "$part"' EXIT
trap 'exit 1' HUP TERM PIPE
true 2>/dev/null >"$part" || fail 43 "\${file%/*}/ is read-only, or the container's user may not write there."
if [ -e "$file" ]; then
  chown "$(stat -L -c %u:%g "$file")" "$part" 2>/dev/null
  chmod "$(stat -L -c %a "$file")" "$part" || exit 1
fi
echo accepted
[ $size = 0 ] || head -c $size >"$part" || exit 1
[ $(wc -c <"$part") -eq $size ] || fail 40 'The upload was cut short, so nothing was changed.'
refuse_existing
mv -f "$part" "$file"`,
};

/** Takes a file's bytes from the socket. Its last message says whether the file is in place. */
export function upload(
  request: UploadRequest,
  caller: Caller,
  channel: SocketChannel,
  services: StreamingServices,
): Promise<void> {
  const { path, size, overwrite, namespace } = request;
  return withinSocket(services.sessions, { caller, channel, pool: 'commands' }, (session) => {
    const args = [path, `${size}`, `${overwrite}`, session.id];
    const task = { script: UPLOAD, args, hasInput: true, action: 'upload', path };
    return withFileScript(request, task, session, services, async ({ script, place, settle }) => {
      if ((await readLine(script.stdout)) === 'accepted') {
        channel.send({ type: 'open', namespace, ...place, takesInput: true, hasTty: false });
        channel.input.pipe(script.stdin);
      }
      script.stdout.resume();
      if ((await script.ended).type === 'lost') {
        settle('unknown', 'The connection ended first. The file is either whole or as it was.');
      }
      await demandSuccess(script);
      settle('done', `${size} bytes.`);
      channel.finish({ type: 'end', exitCode: 0 });
    });
  });
}
