import type { Settle } from '@/lib/actions/audit';
import { prepareHangUp } from '@/lib/streaming/hang-up';
import { exec, type Container } from '@/lib/streaming/process';
import { errorOf } from '@/lib/streaming/run-script';
import type { Script } from '@/lib/streaming/scripts/script';
import { POD_SHELL } from '@/lib/streaming/scripts/shells';
import { relay, type Terminal } from './relay';

interface ShellOptions {
  script?: Script;
  /** The pod's running containers. */
  containers: string[];
  /** The end of the command line of another session, which is ended after the shell's. */
  alsoEnds?: string;
  settle: Settle;
}

/** Runs an interactive shell. However the terminal ends, the shell and what runs in it are ended too. */
export async function runShell(
  terminal: Terminal,
  container: Container,
  { script = POD_SHELL, containers, alsoEnds, settle }: ShellOptions,
): Promise<void> {
  const { request, session, channel } = terminal;
  const endings = alsoEnds ? [session.id, alsoEnds] : [session.id];
  const hangUp = await prepareHangUp(container, { endings }, session.untilReleased);
  // The script then ends the shell, whose exit code alone would not say why.
  void hangUp.ended.then((ending) => ending.type === 'lost' && session.end(errorOf(ending)));
  try {
    session.signal.throwIfAborted();
    const { shell } = hangUp;
    const { columns, rows } = channel.size ?? request;
    const command = [shell, '-c', script.text, script.name, shell, session.id];
    const options = { hasInput: true, tty: { columns, rows } };
    const process = await exec(container, command, options, session.untilReleased);
    settle('done');
    await relay(terminal, container, process, { containers, takesInput: true, hasTty: true });
  } finally {
    await hangUp.now();
  }
}
