import type { ErrorReason } from './reasons';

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
  /** Present where the cause is known more exactly than `code` says. */
  reason?: ErrorReason;
  /** The parameter that has a mistake at `position`: `q` or a selector. */
  parameter?: string;
  /** Where in that parameter the mistake is, counted from zero. */
  position?: number;
  /** The line of a YAML text that has the mistake, counted from one. */
  line?: number;
  /** With `position` or `line`: the mistake alone, without the words that say where it is. */
  problem?: string;
  /** With `confirmation-required`: what must be typed, and why. */
  confirmation?: { phrase: string; reasons: string[] };
}

type Particulars = Omit<ErrorDetail, 'code' | 'message'>;

/** An error whose message is meant for the caller. */
export class ApiError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    private readonly particulars: Particulars = {},
  ) {
    super(message);
    this.name = 'ApiError';
  }

  get status(): number {
    return STATUS_OF_CODE[this.code];
  }

  get detail(): ErrorDetail {
    return { ...this.particulars, code: this.code, message: this.message };
  }
}

/** Next.js evaluates its own copy of this module, so `instanceof` would miss the runtime's errors. */
export function isApiError(error: unknown): error is ApiError {
  return error instanceof Error && error.name === 'ApiError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
