import { childController } from '@/lib/async/lifetime';
import type { Container, Ending } from './process';
import { startScript } from './run-script';
import { HANG_UP } from './scripts/hang-up';

/** For opening an exec, finding the session, and waiting for it to end. */
const HANG_UP_MS = 15_000;

/** A runtime closes a stream that carries no data for hours, and does not count pings. */
const KEEP_OPEN_MS = 60_000;

/** Enough of a command line to tell it from others. */
const ENDING_CHARACTERS = 200;

/** Sessions to end, each named by how its leader's command line ends. */
export interface Leaders {
  endings: string[];
  /** For an ending that is not unique: only a leader this young can be ours, and only if it is the one match. */
  youngerThanMs?: number;
}

export interface HangUp {
  /** The shell that the container has. */
  shell: string;
  /** Resolves when the script has ended, or its connection has. */
  ended: Promise<Ending>;
  /** Resolves with whether the sessions were found and ended. It never rejects. */
  now(): Promise<boolean>;
}

/**
 * Starts the script ahead of its time. It then also acts when the connection breaks, so the sessions
 * end even if Fleetglass is killed or the user has lost the permission for another exec.
 */
export async function prepareHangUp(
  container: Container,
  leaders: Leaders,
  signal: AbortSignal,
): Promise<HangUp> {
  const script = await startScript(container, HANG_UP, { hasInput: true }, signal);
  const { youngerThanMs } = leaders;
  const oldest = youngerThanMs ? Math.ceil((youngerThanMs + HANG_UP_MS) / 1000) : 'any';
  // A shell's `read` drops the NULs between arguments, so both sides compare without separators.
  const endings = leaders.endings.map((ending) =>
    [...ending.replace(/[ \t\n]/g, '')].slice(-ENDING_CHARACTERS).join(''),
  );
  script.stdin.write(`${oldest} ${endings.join(' ')}\n`);
  script.stdout.resume();
  const running = childController(signal);
  void script.ended.then(() => running.abort());
  container.clock.every(KEEP_OPEN_MS, running.signal, () => script.stdin.write(' '));

  async function now(): Promise<boolean> {
    script.stdin.write('\n');
    const waiting = childController(signal);
    const ending = await Promise.race([
      script.ended,
      container.clock.sleep(HANG_UP_MS, waiting.signal),
    ]);
    waiting.abort();
    return ending?.type === 'exited' && ending.exitCode === 0;
  }
  return {
    shell: script.shell,
    ended: script.ended,
    now: () => (running.signal.aborted ? hangUp(container, leaders, signal) : now()),
  };
}

/** Ends the sessions now, and resolves with whether it could. */
export async function hangUp(
  container: Container,
  leaders: Leaders,
  signal: AbortSignal,
): Promise<boolean> {
  const lifetime = childController(signal);
  container.clock.after(HANG_UP_MS, lifetime.signal, () => lifetime.abort());
  try {
    return await (await prepareHangUp(container, leaders, lifetime.signal)).now();
  } catch {
    return false;
  } finally {
    lifetime.abort();
  }
}
