import { sentenceOf } from '@/lib/actions/refusals';
import { isApiError } from '@/lib/api/errors';
import { SourceError, toApiError } from '@/lib/sources/source-error';

/** A cluster's failure as an error for the caller. Any other error is left as it is. */
export function explainIn(cluster: string, error: unknown): unknown {
  return error instanceof SourceError ? toApiError(error, `In cluster "${cluster}"`) : error;
}

/** Any error as a sentence. One of our own is left alone, since it may begin with a name. */
export function causeOf(error: unknown): string {
  return isApiError(error) ? error.message : sentenceOf(error);
}
