import { posix } from 'node:path';
import type { Caller } from '@/lib/access/caller';
import { ApiError, messageOf } from '@/lib/api/errors';
import type { DownloadRequest } from '@/lib/api/features/files';
import { onAbort } from '@/lib/async/lifetime';
import type { Outputs } from '@/lib/operations/operation';
import { hangUp } from '@/lib/streaming/hang-up';
import { readLine } from '@/lib/streaming/output';
import { demandSuccess, errorOf, type RunningScript } from '@/lib/streaming/run-script';
import { DOWNLOAD } from '@/lib/streaming/scripts/files';
import type { StreamingServices } from '@/lib/streaming/services';
import type { Session } from '@/lib/streaming/sessions';
import { safeArchive } from './archive';
import { withFileScript, type StartedTask } from './file-script';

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
  const task = { script: DOWNLOAD, args: [path, session.id], action: 'download', path };
  try {
    return await withFileScript(request, task, session, services, async (started) => {
      const { script, settle } = started;
      const type = await readLine(script.stdout);
      if (type !== 'file' && type !== 'folder') {
        script.stdout.resume();
        throw errorOf(await script.ended, await script.errors);
      }
      settle('unknown', 'It was begun, and has not been read to its end.');
      const name = posix.basename(posix.normalize(path)) || 'root';
      const chunks =
        type === 'folder'
          ? safeArchive(script.stdout, name, () => complaintsOf(script))
          : bytesOf(script);
      return {
        fileName: type === 'folder' ? `${name}.tar` : name,
        chunks: settling(chunks, started, session),
      };
    });
  } catch (error) {
    session.release();
    throw session.cause ?? error;
  }
}

/** However the download ends, the audit log says how, the script is ended, and the session is released. */
function settling(
  chunks: AsyncIterable<Uint8Array>,
  { container, settle }: StartedTask,
  session: Session,
): AsyncIterable<Uint8Array> {
  // A client that has left takes no more chunks, so this cannot wait for them to fail.
  const forget = onAbort(session.signal, () => {
    settle('failed', session.cause?.message ?? 'It was cancelled.');
    const leaders = { endings: [session.id] };
    void hangUp(container, leaders, session.untilReleased).then(() => session.release());
  });
  async function* read(): AsyncGenerator<Uint8Array> {
    try {
      yield* chunks;
    } catch (error) {
      session.end(new ApiError('unavailable', messageOf(error)));
      throw error;
    }
    if (session.signal.aborted) return;
    forget();
    settle('done');
    session.release();
  }
  return read();
}

async function* bytesOf(script: RunningScript): AsyncGenerator<Uint8Array> {
  yield* script.stdout;
  await demandSuccess(script);
}

async function complaintsOf({ ended, errors }: RunningScript): Promise<string> {
  const ending = await ended;
  if (ending.type !== 'exited' || ending.exitCode > WORST_WHOLE_ARCHIVE) throw errorOf(ending);
  return ending.exitCode === 0 ? '' : (await errors).trim() || 'tar failed without a message.';
}
