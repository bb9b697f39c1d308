import { spawn } from 'node:child_process';
import { once } from 'node:events';

/** Its input ends when it is told to sweep or this process dies, even by SIGKILL. */
const SWEEPER = `
  folder=$1
  shift
  read -r _
  for cgroup; do
    tries=0
    while [ -d "$cgroup" ] && [ $((tries += 1)) -le 600 ]; do
      pids=$(find "$cgroup" -name cgroup.procs -exec cat {} +)
      [ -z "$pids" ] || kill -9 $pids
      find "$cgroup" -depth -type d -delete || sleep 0.1
    done
    [ ! -d "$cgroup" ] || failed=1
  done
  rm -rf "$folder" && [ -z "$failed" ]
`;

/**
 * Makes sure that the cgroup, its processes and the folder do not outlive this process. The
 * function that it returns removes them sooner, and may be called again.
 */
export function startSweeper(folder: string, cgroup: string[]): () => Promise<void> {
  const sweeper = spawn('/bin/sh', ['-c', SWEEPER, 'sweeper', folder, ...cgroup], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  const ended = once(sweeper, 'exit');
  return async () => {
    sweeper.stdin.end();
    const [code] = await ended;
    if (code !== 0) throw new Error(`Could not remove all of ${[folder, ...cgroup].join(', ')}`);
  };
}
