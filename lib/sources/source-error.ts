import { messageOf } from '@/lib/api/errors';
import { textAt, valueAt } from '@/lib/kube/object';

export type FailureReason =
  /** No connection, or one that broke. */
  | 'unreachable'
  /** Nothing came for too long, to us or to the server from its own storage. */
  | 'timeout'
  /** Credentials could not be had, or were not accepted. */
  | 'unauthorized'
  | 'forbidden'
  | 'not-found'
  /** The version or continue token is outside the source's history. */
  | 'expired'
  | 'throttled'
  /** Any other refusal, or an answer that makes no sense. */
  | 'server';

/** A SourceError as plain data, which can cross threads. */
export interface Failure {
  reason: FailureReason;
  message: string;
}

export class SourceError extends Error implements Failure {
  constructor(
    readonly reason: FailureReason,
    message: string,
    readonly retryAfterMs = 0,
    /** That of the HTTP refusal, if there was one. */
    readonly status?: number,
  ) {
    super(message);
    this.name = 'SourceError';
  }
}

/** Stands for the message of `unauthorized`, which can quote a credential plugin, before a user. */
export const NO_CREDENTIALS = "Fleetglass's own credentials do not work";

const REASON_OF_STATUS: Record<number, FailureReason> = {
  401: 'unauthorized',
  403: 'forbidden',
  404: 'not-found',
  410: 'expired',
  429: 'throttled',
  504: 'timeout',
};

/** A server that asks for more than this is asked again sooner. */
const LONGEST_RETRY_AFTER_MS = 300_000;
const LONGEST_MESSAGE = 600;

/** The error for an HTTP refusal or a watch's ERROR event. `status` is the Status, if one came. */
export function statusError(code: number, status: unknown, retryAfter?: string): SourceError {
  const causes = valueAt(status, 'details', 'causes');
  const tooLarge =
    Array.isArray(causes) &&
    causes.some((cause) => textAt(cause, 'reason') === 'ResourceVersionTooLarge');
  const reason = tooLarge ? 'expired' : (REASON_OF_STATUS[code] ?? 'server');

  const said = textAt(status, 'message').slice(0, LONGEST_MESSAGE);
  const message =
    code === 401
      ? 'the server did not accept the credentials (HTTP 401)'
      : said
        ? `${said} (HTTP ${code})`
        : `the server answered HTTP ${code}`;

  const seconds = Number(retryAfter ?? valueAt(status, 'details', 'retryAfterSeconds'));
  const delay = Number.isNaN(seconds) ? Date.parse(retryAfter ?? '') - Date.now() : seconds * 1000;
  return new SourceError(
    reason,
    message,
    Math.min(delay > 0 ? delay : 0, LONGEST_RETRY_AFTER_MS),
    code,
  );
}

const NETWORK_CAUSES: Record<string, string> = {
  ECONNREFUSED: 'connection refused',
  ECONNRESET: 'connection reset',
  EPIPE: 'connection reset',
  ENOTFOUND: 'the host name does not resolve',
  EAI_AGAIN: 'the host name does not resolve',
  EHOSTUNREACH: 'no route to the host',
  ENETUNREACH: 'the network is unreachable',
  ETIMEDOUT: 'connection timed out',
  ERR_SSL_WRONG_VERSION_NUMBER: 'it does not speak TLS',
  ERR_STREAM_PREMATURE_CLOSE: 'connection closed early',
};

/** Any error as a SourceError. One that is not yet classified counts as `fallback`. */
export function toSourceError(error: unknown, fallback: FailureReason = 'server'): SourceError {
  if (error instanceof SourceError) return error;
  const code = error instanceof Error && 'code' in error ? String(error.code) : '';
  // OpenSSL's message is a dump of addresses and source lines around its `reason`.
  const reason = textAt(error, 'library') && `TLS: ${textAt(error, 'reason')}`;
  return new SourceError(fallback, NETWORK_CAUSES[code] ?? (reason || messageOf(error) || code));
}
