import { NotSentError } from '@/lib/access/as-caller';
import type { ActionTarget } from '@/lib/api/features/actions';
import type { FailureReason } from '@/lib/api/reasons';
import { listAt, textAt } from '@/lib/kube/object';
import { SourceError, statusError, toSourceError } from '@/lib/sources/source-error';

export type Pinned = Pick<
  ActionTarget,
  'uid' | 'revision' | 'fingerprints' | 'fromReplicas' | 'job'
>;

/** A reason of our own not to go on with one target. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly state: 'failed' | 'conflict' | 'unchanged' = 'failed',
    /** Added to the preview's target. */
    readonly pinned: Pinned = {},
  ) {
    super(message);
  }
}

/** An API server that rejects a patch repeats the whole patched object in its message. */
const QUOTED_OBJECT = /Invalid value: "(?:\{|map\[)(?:[^"\\]|\\.)*": /g;

/** The parts of a decoding error that name fields and types, and quote no value. */
const FIELD_MISTAKE =
  /unknown field "[^"]+"|\.[\w.]+: field not declared in schema|cannot unmarshal [a-z]+ into Go struct field \S+ of type \S+/;

/** A server-side apply that does not fit the schema is refused with 500, though nothing is written. */
const UNFIT_APPLY = /^failed to create typed patch object \([^)]*\): /;

/** A server-side apply would change fields that other managers own. */
export class FieldConflictError extends SourceError {
  constructor(readonly conflicts: { field: string; manager: string }[]) {
    super('server', 'other field managers own some of its fields', { status: 409 });
  }
}

/** A cluster's refusal as an error. About a Secret, it keeps no words that could quote a value. */
export function clusterRefusal(given: number, status: unknown, isSecret: boolean): Error {
  const causes = listAt(status, 'details', 'causes');
  const conflicts = causes
    .filter((cause) => textAt(cause, 'reason') === 'FieldManagerConflict')
    .map((cause) => ({
      field: textAt(cause, 'field'),
      manager: /"(.*?)"/.exec(textAt(cause, 'message'))?.[1] ?? 'another manager',
    }));
  if (conflicts.length > 0) return new FieldConflictError(conflicts);
  const message = textAt(status, 'message');
  const code = UNFIT_APPLY.test(message) ? 400 : given;
  const said = message.replace(UNFIT_APPLY, '').replace(QUOTED_OBJECT, '');
  if (!isSecret || /^[\w.-]+ "[^"]*" (not found|is forbidden: User )/.test(said)) {
    // A disruption budget is named only among the causes.
    const more = causes.map((cause) => textAt(cause, 'message')).filter(() => code === 429);
    return statusError(code, { message: [said, ...more].join(' ') });
  }
  const mistake = FIELD_MISTAKE.exec(said)?.[0];
  if (mistake) return statusError(code, { message: mistake });
  const fields = causes.map((cause) => textAt(cause, 'field')).filter(Boolean);
  const reason = [textAt(status, 'reason') || 'Refused', ...fields].join(', ');
  return statusError(code, { message: `${reason}; the cluster's words may quote the Secret` });
}

/** The cluster, a proxy before it or one of its webhooks takes no dry runs. */
export class NoDryRunError extends Error {}

const NEVER_CONNECTED: FailureReason[] = ['ConnectionRefused', 'HostNotFound', 'NoRouteToHost'];

/** Whether a write that failed with this error may have been applied anyway. */
export function mayHaveBeenApplied(error: unknown): boolean {
  if (error instanceof NotSentError) return false;
  const { status, code, reason } = toSourceError(error);
  // A time-out of etcd, or of a proxy in front of the server, says nothing of the write.
  if (status !== undefined) return status >= 500 && reason !== 'WebhookFailed';
  return code !== 'unauthorized' && !NEVER_CONNECTED.includes(reason);
}

export function sentenceOf(error: unknown): string {
  const { message } = toSourceError(error);
  return message
    .replace(/^[a-z]+ [^"]/, (start) => start[0]!.toUpperCase() + start.slice(1))
    .replace(/\.?$/, '.');
}

export function hasStatus(error: unknown, status: number): boolean {
  return error instanceof SourceError && error.status === status;
}

/** Whether the cluster gave no answer, so that the next request would only wait as long. */
export function isSilence(error: unknown): error is SourceError {
  return error instanceof SourceError && error.status === undefined && error.code !== 'server';
}
