const STATUS_OF_CODE = {
  'bad-request': 400,
  'bad-query': 400,
  'bad-rule': 400,
  'bad-registry': 400,
  'limit-exceeded': 400,
  unauthenticated: 401,
  forbidden: 403,
  'not-found': 404,
  'unknown-kind': 404,
  'unknown-cluster': 404,
  'wrong-method': 405,
  conflict: 409,
  'too-large': 413,
  'confirmation-required': 428,
  'too-many-streams': 429,
  'too-many-requests': 429,
  internal: 500,
  unavailable: 503,
} as const;

export type ErrorCode = keyof typeof STATUS_OF_CODE;

export interface ErrorDetail {
  code: ErrorCode;
  message: string;
  /** Where in `q` or a selector the mistake is, counted from zero. */
  position?: number;
}

/** An error whose message is meant for the caller. */
export class ApiError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly position?: number,
  ) {
    super(message);
    this.name = 'ApiError';
  }

  get status(): number {
    return STATUS_OF_CODE[this.code];
  }

  get detail(): ErrorDetail {
    return { code: this.code, message: this.message, position: this.position };
  }
}

/** Next.js evaluates its own copy of this module, so `instanceof` would miss the runtime's errors. */
export function isApiError(error: unknown): error is ApiError {
  return error instanceof Error && error.name === 'ApiError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
