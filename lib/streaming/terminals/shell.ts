import type { Settle } from '@/lib/actions/audit';
import { prepareHangUp } from '@/lib/streaming/hang-up';
import { exec, type Container } from '@/lib/streaming/process';
import type { Script } from '@/lib/streaming/script';
import { relay, type Terminal } from './relay';

const ENVIRONMENT = 'export TERM=xterm-256color LANG="${LANG:-C.UTF-8}"';

/** The closing `exit` keeps this shell as the session's leader, with the id at the end of its command line. */
const BEST_SHELL = `for shell in bash ash "$1"; do command -v "$shell" >/dev/null && break; done
"$shell"
exit`;

export const POD_SHELL: Script = {
  name: 'fleetglass-shell',
  text: `${ENVIRONMENT}\n${BEST_SHELL}`,
};

export const NODE_SHELL: Script = {
  name: 'fleetglass-node-shell',
  text: `${ENVIRONMENT}
for shell in bash sh; do
  if chroot /host $shell -c : 2>/dev/null; then chroot /host $shell; exit; fi
done
echo 'The node has no shell, so this is that of the image. The node is at /host.'
${BEST_SHELL}`,
};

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
