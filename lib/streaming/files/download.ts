import { posix } from 'node:path';
import type { Caller } from '@/lib/access/caller';
import { messageOf } from '@/lib/api/errors';
import type { DownloadRequest } from '@/lib/api/features/files';
import { onAbort } from '@/lib/async/lifetime';
import type { Outputs } from '@/lib/operations/operation';
import { readLine } from '@/lib/streaming/output';
import { demandSuccess, errorOf, type RunningScript } from '@/lib/streaming/run-script';
import { DOWNLOAD } from '@/lib/streaming/scripts/files';
import type { StreamingServices } from '@/lib/streaming/services';
import { safeArchive } from './archive';
import { withFileScript } from './file-script';

/** `tar` ends with 1 or 2 when it has finished the archive without some files. */
const WORST_WHOLE_ARCHIVE = 2;

export async function download(
  request: DownloadRequest,
  caller: Caller,
  services: StreamingServices,
  until: AbortSignal,
): Promise<Outputs['file']> {
  const { path } = request;
  const session = services.sessions.open(caller, { pool: 'commands', until });
  onAbort(session.signal, () => session.release());
  const task = { script: DOWNLOAD, args: [path], action: 'download', path };
  try {
    return await withFileScript(request, task, session, services, async ({ script, settle }) => {
      const type = await readLine(script.stdout);
      if (type !== 'file' && type !== 'folder') {
        script.stdout.resume();
        throw errorOf(await script.ended, await script.errors);
      }
      settle('unknown', 'It was begun, and has not been read to its end.');
      const name = posix.basename(posix.normalize(path)) || 'root';
      async function* chunks(): AsyncGenerator<Uint8Array> {
        try {
          if (type === 'folder')
            yield* safeArchive(script.stdout, name, () => complaintsOf(script));
          else {
            yield* script.stdout;
            await demandSuccess(script);
          }
          settle('done');
        } catch (error) {
          const cause = session.signal.aborted ? 'It was cancelled.' : messageOf(error);
          settle('failed', session.cause?.message ?? cause);
          throw error;
        } finally {
          session.release();
        }
      }
      return { fileName: type === 'folder' ? `${name}.tar` : name, chunks: chunks() };
    });
  } catch (error) {
    session.release();
    throw error;
  }
}

async function complaintsOf({ ended, errors }: RunningScript): Promise<string> {
  const ending = await ended;
  if (ending.type !== 'exited' || ending.exitCode > WORST_WHOLE_ARCHIVE) throw errorOf(ending);
  return ending.exitCode === 0 ? '' : (await errors).trim() || 'tar failed without a message.';
}
