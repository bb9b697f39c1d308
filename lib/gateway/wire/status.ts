import { isApiError, type ApiError } from '@/lib/api/errors';

const REASON_OF_CODE: Record<number, string> = {
  400: 'BadRequest',
  401: 'Unauthorized',
  403: 'Forbidden',
  404: 'NotFound',
  405: 'MethodNotAllowed',
  406: 'NotAcceptable',
  409: 'Conflict',
  410: 'Expired',
  413: 'RequestEntityTooLarge',
  422: 'Invalid',
  429: 'TooManyRequests',
  503: 'ServiceUnavailable',
  504: 'Timeout',
};

export interface StatusDetails {
  name?: string;
  group?: string;
  kind?: string;
  causes?: { reason: string; message: string; field?: string }[];
  retryAfterSeconds?: number;
}

/** A refusal in Kubernetes' own form. */
export class StatusError extends Error {
  /** What is known to be missing from the data behind this error. */
  warnings: string[] = [];

  constructor(
    readonly code: number,
    message: string,
    readonly details?: StatusDetails,
  ) {
    super(message);
  }

  get status(): object {
    const { code, message, details } = this;
    const reason = REASON_OF_CODE[code] ?? 'InternalError';
    const failure = { status: 'Failure', message, reason, details, code };
    return { kind: 'Status', apiVersion: 'v1', metadata: {}, ...failure };
  }
}

export function toStatusError(error: unknown, explain: (error: unknown) => ApiError): StatusError {
  if (error instanceof StatusError) return error;
  const { status, message } = isApiError(error) ? error : explain(error);
  return new StatusError(status, message);
}
