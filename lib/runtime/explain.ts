import type { Logger } from 'pino';
import { ApiError, isApiError } from '@/lib/api/errors';
import { causeOf, isDatabaseError } from '@/lib/database/errors';

/** Any error as one that the caller may see. One that was not meant for them is logged. */
export type Explain = (error: unknown, requestId?: string) => ApiError;

export function explainer(log: Logger): Explain {
  return (error, requestId) => {
    if (isApiError(error)) return error;
    log.error({ err: error, requestId }, 'A request failed.');
    return isDatabaseError(error)
      ? new ApiError(
          'unavailable',
          `Nothing was changed in the database, because ${causeOf(error)}.`,
        )
      : new ApiError('internal', "Fleetglass failed; the server's log has the cause.");
  };
}
