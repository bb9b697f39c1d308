import { PassThrough, type Readable } from 'node:stream';
import type { Channels } from './channels';
import type { RunningProcess } from './processes';

export const V4 = 'v4.channel.k8s.io';
export const V5 = 'v5.channel.k8s.io';

const STDIN = 0;
const STDOUT = 1;
const STDERR = 2;
const STATUS = 3;
const RESIZE = 4;
const CLOSE = 255;

export type WantedStreams = Record<'stdin' | 'stdout' | 'stderr' | 'tty', boolean>;

export function wantedStreams(query: URLSearchParams): WantedStreams {
  const isSet = (name: string) => query.get(name) === '1';
  const tty = isSet('tty');
  return { stdin: isSet('input'), stdout: isSet('output'), stderr: isSet('error') && !tty, tty };
}

/** Stands in for a container's main process. The end of its input ends only this attachment. */
export function echo(): RunningProcess {
  const stream = new PassThrough();
  return { stdin: stream, stdout: stream, exitCode: Promise.resolve(0) };
}

function exitStatus(code: number): object {
  if (code === 0) return { status: 'Success' };
  return {
    status: 'Failure',
    message: `command terminated with non-zero exit code: exit code ${code}`,
    reason: 'NonZeroExitCode',
    details: { causes: [{ reason: 'ExitCode', message: String(code) }] },
  };
}

function errorStatus({ message }: Error): object {
  return {
    status: 'Failure',
    message: `Internal error occurred: ${message}`,
    reason: 'InternalError',
    details: { causes: [{ message }] },
    code: 500,
  };
}

function resize(running: RunningProcess, json: Buffer): void {
  try {
    // Go matches the names of fields in any letter case.
    const { width, height } = JSON.parse(json.toString().toLowerCase());
    running.resize?.(width, height);
  } catch {
    // A kubelet does not end the session over a size that it cannot read.
  }
}

async function relay(
  channels: Channels,
  wanted: WantedStreams,
  running: RunningProcess,
): Promise<number> {
  const endInput = () => {
    if (!running.resize) running.stdin.end();
  };
  channels.onFrame((channel, data) => {
    if (channel === STDIN && wanted.stdin) channels.deliver(data, running.stdin);
    if (channel === RESIZE) resize(running, data);
    if (channel === CLOSE && data[0] === STDIN && channels.protocol === V5) endInput();
  });
  void channels.closed.then(endInput);
  // containerd ends the input as soon as the process closes either output.
  for (const source of [running.stdout, running.stderr]) source?.once('end', endInput);

  const output = (channel: number, isWanted: boolean, source?: Readable) =>
    source && (isWanted ? channels.sendAll(channel, source) : source.resume());
  const [code] = await Promise.all([
    running.exitCode,
    output(STDOUT, wanted.stdout, running.stdout),
    output(STDERR, wanted.stderr, running.stderr),
  ]);
  return code;
}

/**
 * Serves an exec or an attach. As with containerd, a hang-up does not end the process: its output
 * is dropped from then on, and its input ends unless it has a terminal.
 */
export async function serveRemoteCommand(
  channels: Channels,
  wanted: WantedStreams,
  start: () => RunningProcess,
): Promise<void> {
  void channels.send(wanted.stdout ? STDOUT : wanted.stderr ? STDERR : STATUS);
  let status: object;
  try {
    status = exitStatus(await relay(channels, wanted, start()));
  } catch (error) {
    status = errorStatus(error as Error);
  }
  await channels.send(STATUS, JSON.stringify({ metadata: {}, ...status }));
  channels.close();
}
