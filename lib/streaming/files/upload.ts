import type { Caller } from '@/lib/access/caller';
import type { UploadRequest } from '@/lib/api/features/files';
import type { SocketChannel } from '@/lib/operations/socket-channel';
import { readLine } from '@/lib/streaming/output';
import { demandSuccess } from '@/lib/streaming/run-script';
import { UPLOAD } from '@/lib/streaming/scripts/files';
import type { StreamingServices } from '@/lib/streaming/services';
import { withinSocket } from '@/lib/streaming/socket-session';
import { withFileScript } from './file-script';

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
