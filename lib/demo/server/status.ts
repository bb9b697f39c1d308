const REASONS: Record<number, string> = {
  400: 'BadRequest',
  401: 'Unauthorized',
  403: 'Forbidden',
  404: 'NotFound',
  405: 'MethodNotAllowed',
  409: 'Conflict',
  410: 'Expired',
  415: 'UnsupportedMediaType',
  422: 'Invalid',
  429: 'TooManyRequests',
  500: 'InternalError',
  503: 'ServiceUnavailable',
  504: 'Timeout',
};

interface StatusDetails {
  retryAfterSeconds?: number;
  causes?: { reason: string; message: string }[];
}

/** A refusal, sent as a Kubernetes `Status`: as the whole answer, or as a watch's ERROR event. */
export class StatusError extends Error {
  constructor(
    readonly code: number,
    message = REASONS[code] ?? 'Failure',
    readonly details?: StatusDetails,
  ) {
    super(message);
  }

  toJSON(): object {
    return {
      kind: 'Status',
      apiVersion: 'v1',
      metadata: {},
      status: 'Failure',
      message: this.message,
      reason: REASONS[this.code],
      details: this.details,
      code: this.code,
    };
  }
}

export function notFound(): StatusError {
  return new StatusError(404, 'the server could not find the requested resource');
}

export function unavailable(): StatusError {
  return new StatusError(503, 'the server is currently unable to handle the request');
}

/** The request's `resourceVersion`, or undefined when it has none. */
export function requestedVersion(query: URLSearchParams): number | undefined {
  const text = query.get('resourceVersion');
  if (!text) return undefined;
  if (!/^\d+$/.test(text)) throw new StatusError(400, `invalid resource version: "${text}"`);
  return Number(text);
}

export function refuseFutureVersion(requested: number | undefined, current: number): void {
  if (requested === undefined || requested <= current) return;
  const message = 'Too large resource version';
  throw new StatusError(504, `Timeout: ${message}: ${requested}, current: ${current}`, {
    causes: [{ reason: 'ResourceVersionTooLarge', message }],
    retryAfterSeconds: 1,
  });
}
