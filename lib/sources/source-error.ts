import { messageOf, ApiError } from '@/lib/api/errors';
import type { FailureReason } from '@/lib/api/reasons';
import { textAt, valueAt } from '@/lib/kube/object';

/** The class of a failure, which decides how it is retried. Its `reason` is more exact. */
export type FailureCode =
  /** No connection, or one that broke. */
  | 'unreachable'
  /** The server sent nothing for too long, or said that its own storage had timed out. */
  | 'timeout'
  /** Credentials could not be obtained, or were not accepted. */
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
  code: FailureCode;
  reason: FailureReason;
  message: string;
}

const DEFAULT_REASONS: Record<FailureCode, FailureReason> = {
  unreachable: 'ConnectionFailed',
  timeout: 'Timeout',
  unauthorized: 'CredentialsUnavailable',
  forbidden: 'Forbidden',
  'not-found': 'NotFound',
  expired: 'Expired',
  throttled: 'TooManyRequests',
  server: 'ServerError',
};

interface ErrorDetails {
  /** By default, the most general reason for the code. */
  reason?: FailureReason;
  retryAfterMs?: number;
  status?: number;
}

export class SourceError extends Error implements Failure {
  readonly reason: FailureReason;
  readonly retryAfterMs: number;
  /** The HTTP status, if the server answered. */
  readonly status: number | undefined;

  constructor(
    readonly code: FailureCode,
    message: string,
    details: ErrorDetails = {},
  ) {
    super(message);
    this.name = 'SourceError';
    this.reason = details.reason ?? DEFAULT_REASONS[code];
    this.retryAfterMs = details.retryAfterMs ?? 0;
    this.status = details.status;
  }
}

export function failureOf({ code, reason, message }: Failure): Failure {
  return { code, reason, message };
}

/** The error to give a caller for a cluster's failure. `where` begins its sentence. */
export function toApiError(error: unknown, where: string): ApiError {
  const { code, reason, message } = toSourceError(error);
  const isRefusal = code === 'not-found' || code === 'forbidden';
  return new ApiError(isRefusal ? code : 'unavailable', `${where}: ${message}.`, { reason });
}

/** What users see in place of an `unauthorized` message, which can quote a credential plugin. */
export const NO_CREDENTIALS = "Fleetglass's own credentials do not work";

const CODE_OF_STATUS: Record<number, FailureCode> = {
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

/** The error for an HTTP refusal or a watch's ERROR event. `body` is the Status, if one came. */
export function statusError(status: number, body: unknown, retryAfter?: string): SourceError {
  const causes = valueAt(body, 'details', 'causes');
  const tooLarge =
    Array.isArray(causes) &&
    causes.some((cause) => textAt(cause, 'reason') === 'ResourceVersionTooLarge');
  const code = tooLarge ? 'expired' : (CODE_OF_STATUS[status] ?? 'server');

  const said = textAt(body, 'message').slice(0, LONGEST_MESSAGE);
  const message =
    status === 401
      ? 'the server did not accept the credentials (HTTP 401)'
      : said
        ? `${said} (HTTP ${status})`
        : `the server answered HTTP ${status}`;

  const seconds = Number(retryAfter ?? valueAt(body, 'details', 'retryAfterSeconds'));
  const delay = Number.isNaN(seconds) ? Date.parse(retryAfter ?? '') - Date.now() : seconds * 1000;
  return new SourceError(code, message, {
    reason: reasonOfRefusal(status, said),
    retryAfterMs: Math.min(delay > 0 ? delay : 0, LONGEST_RETRY_AFTER_MS),
    status,
  });
}

function reasonOfRefusal(status: number, said: string): FailureReason | undefined {
  if (status === 401) return 'Unauthorized';
  // An API server reports a webhook's failure as an internal error, and names it only in the text.
  return status >= 500 && said.includes('webhook') ? 'WebhookFailed' : undefined;
}

/** By Node's error code. Where there is no message here, Node's own is clear enough. */
const NETWORK_ERRORS: Record<string, { reason: FailureReason; message?: string }> = {
  ECONNREFUSED: { reason: 'ConnectionRefused', message: 'connection refused' },
  ECONNRESET: { reason: 'ConnectionFailed', message: 'connection reset' },
  EPIPE: { reason: 'ConnectionFailed', message: 'connection reset' },
  ENOTFOUND: { reason: 'HostNotFound', message: 'the host name does not resolve' },
  EAI_AGAIN: { reason: 'HostNotFound', message: 'the host name does not resolve' },
  EHOSTUNREACH: { reason: 'NoRouteToHost', message: 'no route to the host' },
  ENETUNREACH: { reason: 'ConnectionFailed', message: 'the network is unreachable' },
  ETIMEDOUT: { reason: 'ConnectionFailed', message: 'connection timed out' },
  ERR_STREAM_PREMATURE_CLOSE: { reason: 'ConnectionFailed', message: 'connection closed early' },
  ERR_SSL_WRONG_VERSION_NUMBER: { reason: 'NotTls', message: 'it does not speak TLS' },
  ERR_TLS_CERT_ALTNAME_INVALID: { reason: 'CertificateNameMismatch' },
  CERT_HAS_EXPIRED: { reason: 'CertificateExpired' },
  CERT_NOT_YET_VALID: { reason: 'CertificateExpired' },
  CERT_SIGNATURE_FAILURE: { reason: 'CertificateUntrusted' },
  DEPTH_ZERO_SELF_SIGNED_CERT: { reason: 'CertificateUntrusted' },
  SELF_SIGNED_CERT_IN_CHAIN: { reason: 'CertificateUntrusted' },
  UNABLE_TO_GET_ISSUER_CERT: { reason: 'CertificateUntrusted' },
  UNABLE_TO_GET_ISSUER_CERT_LOCALLY: { reason: 'CertificateUntrusted' },
  UNABLE_TO_VERIFY_LEAF_SIGNATURE: { reason: 'CertificateUntrusted' },
};

/** Any error as a SourceError. One that is not yet classified gets the code `fallback`. */
export function toSourceError(error: unknown, fallback: FailureCode = 'server'): SourceError {
  if (error instanceof SourceError) return error;
  const nodeCode = error instanceof Error && 'code' in error ? String(error.code) : '';
  const known = NETWORK_ERRORS[nodeCode];
  // OpenSSL's message is a dump of addresses and source lines around its `reason`.
  const fromTls = textAt(error, 'library') && `TLS: ${textAt(error, 'reason')}`;
  const message = known?.message ?? (fromTls || messageOf(error) || nodeCode);
  return new SourceError(fallback, message, { reason: known?.reason });
}
