import type { ErrorDetail } from './errors';
import type { TerminalSize } from './features/terminals';

/*
 * On a WebSocket of the API, a binary message holds bytes for or from the container, and a text
 * message is one of these in JSON.
 */

/** Each side may send this many bytes that the other has not yet acknowledged. */
export const WINDOW_BYTES = 1024 * 1024;

/** The largest message. The receiver acknowledges bytes whenever it has passed this many on. */
export const CHUNK_BYTES = 64 * 1024;

export const HEARTBEAT_MS = 5000;

export type ClientMessage = { type: 'ack'; bytes: number } | ({ type: 'resize' } & TerminalSize);

export type ServerMessage =
  | { type: 'ack'; bytes: number }
  /** With `renew`, the client must post that id to `/api/terminal/renew`, which proves its sign-in. */
  | { type: 'heartbeat'; renew?: string }
  /** What is being waited for. */
  | { type: 'progress'; message: string }
  | OpenMessage
  | EndMessage
  /** Nothing follows. */
  | { type: 'error'; error: ErrorDetail };

/** From now on the container takes bytes. */
export interface OpenMessage {
  type: 'open';
  namespace: string;
  pod: string;
  container: string;
  /** The pod's running containers. */
  containers: string[];
  /** False when attached to a container that has no standard input. */
  takesInput: boolean;
  /** False when attached to a container that has no terminal, whose lines end without a return. */
  hasTty: boolean;
}

/** The process has ended. Nothing follows. */
export interface EndMessage {
  type: 'end';
  /** Null for an attach, since container runtimes report success whatever the code was. */
  exitCode: number | null;
}
