import { PassThrough, type Readable, type Writable } from 'node:stream';
import type { KubeConfig } from '@kubernetes/client-node';
import { Attach } from '@kubernetes/client-node/dist/attach.js';
import { Exec } from '@kubernetes/client-node/dist/exec.js';
import type { WebSocketInterface } from '@kubernetes/client-node/dist/web-socket-handler.js';
import type { TerminalSize } from '@/lib/api/features/terminals';
import { listAt, textAt } from '@/lib/kube/object';
import { podSocket, type PodAddress } from './pod-socket';

export interface Container extends PodAddress {
  name: string;
}

export interface ProcessOptions {
  hasInput?: boolean;
  /** With a size, the process has a terminal, and all of its output is in `stdout`. */
  tty?: TerminalSize;
}

export type Ending =
  | { type: 'exited'; exitCode: number }
  /** The runtime could not run it. */
  | { type: 'failed'; message: string }
  /** The connection ended first, so the process may still be running. */
  | { type: 'lost' };

/** A process in a container. It runs only as fast as both of its outputs are read. */
export interface Process {
  /** Ending this closes the connection. */
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  resize(size: TerminalSize): void;
  /** It never rejects. Both outputs end with it. */
  ended: Promise<Ending>;
}

/** client-node uses this only to connect, which `podSocket` does in its place. */
export const NO_KUBECONFIG = undefined as unknown as KubeConfig;

const STDOUT_CHANNEL = 1;
const STDERR_CHANNEL = 2;
const STATUS_CHANNEL = 3;

/** Runs the words as they are. The signal hangs up, which does not end the process. */
export function exec(
  container: Container,
  command: string[],
  options: ProcessOptions,
  signal: AbortSignal,
): Promise<Process> {
  return connect(container, options, signal, (socket, place, streams) =>
    new Exec(NO_KUBECONFIG, socket).exec(...place, command, ...streams),
  );
}

/** Connects to the container's main process. */
export function attach(
  container: Container,
  options: ProcessOptions,
  signal: AbortSignal,
): Promise<Process> {
  return connect(container, options, signal, (socket, place, streams) =>
    new Attach(NO_KUBECONFIG, socket).attach(...place, ...streams),
  );
}

async function connect(
  container: Container,
  { hasInput, tty }: ProcessOptions,
  signal: AbortSignal,
  open: (
    socket: WebSocketInterface,
    place: [namespace: string, pod: string, container: string],
    streams: [stdout: Writable, stderr: Writable | null, stdin: Readable | null, tty: boolean],
  ) => Promise<unknown>,
): Promise<Process> {
  const stdin = new PassThrough();
  // client-node takes a terminal's size from `rows` and `columns` of its output.
  const stdout = Object.assign(new PassThrough(), tty);
  const stderr = new PassThrough();
  let end!: (ending: Ending) => void;
  const ended = new Promise<Ending>((resolve) => {
    end = (ending) => {
      resolve(ending);
      stdout.end();
      stderr.end();
    };
  });
  const streams = {
    input: stdin,
    outputs: [stdout, stderr],
    onFrame(channel: number, bytes: Buffer): boolean {
      if (channel === STATUS_CHANNEL && bytes.length > 0) end(endingOf(bytes));
      if (stdout.writableEnded) return false;
      // With a terminal no runtime uses standard error, and client-node would throw. A proxy may.
      if (tty && channel === STDERR_CHANNEL) stdout.write(bytes);
      return channel === STDOUT_CHANNEL || (channel === STDERR_CHANNEL && !tty);
    },
    onClose: () => end({ type: 'lost' }),
  };
  await open(
    podSocket(container, streams, signal),
    [encodeURIComponent(container.namespace), encodeURIComponent(container.pod), container.name],
    [stdout, tty ? null : stderr, hasInput ? stdin : null, tty !== undefined],
  );
  const resize = (size: TerminalSize): void => void Object.assign(stdout, size).emit('resize');
  return { stdin, stdout, stderr, resize, ended };
}

function endingOf(bytes: Buffer): Ending {
  let status: unknown;
  try {
    status = JSON.parse(bytes.toString());
  } catch {
    return { type: 'lost' };
  }
  if (textAt(status, 'status') === 'Success') return { type: 'exited', exitCode: 0 };
  const causes = listAt(status, 'details', 'causes');
  const exit = causes.find((cause) => textAt(cause, 'reason') === 'ExitCode');
  if (exit) return { type: 'exited', exitCode: Number(textAt(exit, 'message')) };
  // The runtime's ids would make equal failures differ.
  const message = textAt(status, 'message').replace(/ "?[\da-f]{64}"?/g, '');
  return { type: 'failed', message };
}
