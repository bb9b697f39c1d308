import type { Caller } from '@/lib/access/caller';
import { confirmationFor, demandConfirmation } from '@/lib/actions/confirmation';
import type { ExecLine, ExecRequest, ExecResult } from '@/lib/api/features/exec';
import { childController, onAbort } from '@/lib/async/lifetime';
import type { StreamingServices } from '@/lib/streaming/services';
import type { Session } from '@/lib/streaming/sessions';
import { coverageOfAll, findPods, type FoundPods } from './pods';
import { failureOf, runInPod } from './run-in-pod';

/** A proxy closes an answer that is silent for long, often after a minute. */
const HEARTBEAT_MS = 15_000;

/** Runs one command in many pods. Aborting the signal starts no more, and ends those that run. */
export async function runCommand(
  request: ExecRequest,
  caller: Caller,
  services: StreamingServices,
  signal: AbortSignal,
): Promise<AsyncIterator<ExecLine>> {
  const session = services.sessions.open(caller, { pool: 'commands', until: signal });
  try {
    const found = await findPods(services, caller, request.targets);
    demandConfirmation(confirmationFor(services.fleet, 'exec', found.pods), request.confirmation);
    return linesOf(request, found, session, services);
  } catch (error) {
    session.release();
    throw error;
  }
}

/** A pod keeps its place until its result has been taken, so a slow reader slows the run. */
function linesOf(
  request: ExecRequest,
  { pods, empty, coverages }: FoundPods,
  session: Session,
  services: StreamingServices,
): AsyncIterator<ExecLine> {
  type Running = Promise<{ result: ExecResult; running: Running }>;
  const unread = new Set<Running>();
  // Whoever has left reads no further, and so the lines below would never come to their end.
  onAbort(session.signal, () => void Promise.all(unread).then(() => session.release()));

  async function* nextResult(): AsyncGenerator<ExecLine> {
    for (;;) {
      const waiting = childController(session.untilReleased);
      const first = await Promise.race([
        ...unread,
        session.clock.sleep(HEARTBEAT_MS, waiting.signal),
      ]);
      waiting.abort();
      if (!first) {
        yield { heartbeat: true };
        continue;
      }
      unread.delete(first.running);
      return yield first.result;
    }
  }

  async function* lines(): AsyncGenerator<ExecLine> {
    yield { pods: pods.length, coverage: coverageOfAll(coverages) };
    for (const { target, error } of empty) yield failureOf(target, error.message);
    for (const target of pods) {
      const running: Running = runInPod(request, target, session, services).then((result) => ({
        result,
        running,
      }));
      unread.add(running);
      if (unread.size === request.parallelism) yield* nextResult();
    }
    while (unread.size > 0) yield* nextResult();
    session.release();
  }
  return lines();
}
