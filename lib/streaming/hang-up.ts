import { childController } from '@/lib/async/lifetime';
import type { Container } from './process';
import { startScript, type Script } from './script';

/**
 * A container runtime makes each exec the leader of a session, and leaves it running after a hang-up.
 * This script reads what to end, and waits for another line or for the end of its input. It then does
 * what a terminal does: SIGHUP goes to the session. Whatever is left two seconds later, and has not
 * been detached as by `nohup`, is killed. It succeeds if it found each session.
 */
export const HANG_UP: Script = {
  name: 'fleetglass-hang-up',
  text: `exec 2>/dev/null
read -r oldest endings
read -r _
inspect() {
  read -r stat <"$1/stat" || return
  set -- \${stat##*) }
  session=$4 started=\${20}
  [ "$1" != Z ]
}
find_leader() {
  set +f; all=$(echo /proc/[0-9]*); set -f
  leader=
  for path in $all; do
    inspect $path && [ $path = /proc/$session ] || continue
    [ $oldest = any ] || { [ $session != 1 ] && [ $((now - started)) -le $((oldest * 100)) ]; } || continue
    line= part=
    while read -r part || [ -n "$part" ]; do
      for word in $part; do line=$line$word; done
      part=
    done <$path/cmdline
    case $line in *"$1") [ -z "$leader" ] || return 1; leader=$session ;; esac
  done
  [ -n "$leader" ]
}
end_session() {
  members= attached=
  for path in $all; do
    inspect $path && [ $session = $leader ] || continue
    members="$members \${path#/proc/}"
    for fd in 0 1 2; do
      [ $path/fd/$fd -ef /dev/null ] || [ ! $path/fd/$fd -ef /proc/$leader/fd/$fd ] && continue
      attached="$attached \${path#/proc/}"
    done
  done
  kill -HUP $members
  kill -CONT $members
  for _ in 1 2 3 4 5 6 7 8 9 10; do
    left=
    for pid in $attached; do inspect /proc/$pid && left="$left $pid"; done
    [ -n "$left" ] || return 0
    sleep 0.2
  done
  kill -KILL $left
}
set -f
inspect /proc/$$
now=$started status=0
for ending in $endings; do
  if find_leader "$ending" || { sleep 1; find_leader "$ending"; }; then end_session; else status=1; fi
done
exit $status`,
};

/** For opening an exec, finding the session, and waiting for it to end. */
const HANG_UP_MS = 15_000;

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
  let hasEnded = false;
  void script.ended.then(() => (hasEnded = true));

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
    now: () => (hasEnded ? hangUp(container, leaders, signal) : now()),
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
