import type * as z from 'zod';
import { demandAdmin, type Caller } from '@/lib/access/caller';
import { ApiError } from '@/lib/api/errors';
import { anyChange, type ChangeSignal } from '@/lib/async/changes';
import type { Sink, Services, Audited, AnyOperation, Format, RequestContext } from './operation';

export interface AuditTrail {
  track<Result>(
    caller: Caller,
    entry: Audited & { via: 'api' },
    act: () => Promise<Result>,
  ): Promise<Result>;
}

/** An operation with its services, as the web routes and the streams call it. */
export interface BoundOperation {
  readonly format: Format;
  readonly isShared: boolean;
  /** Throws unless this caller may call it. */
  authorize(caller: Caller): void;
  /** The input as `run` takes it. Throws an error that names the parameter at fault. */
  parse(given: unknown): unknown;
  run(input: unknown, context: RequestContext): Promise<unknown>;
  readonly topic?: BoundTopic;
}

export interface BoundTopic {
  readonly holdsRows: boolean;
  readonly changes: ChangeSignal;
  readonly edits: ChangeSignal;
  readonly gapMs: number;
  /** Checks the caller and the input, and returns the input as the other members take it. */
  accept(given: unknown, caller: Caller): object;
  maxAgeMs(input: object): number;
  read(input: object, context: RequestContext): Promise<unknown>;
  subscribe?(input: object, context: RequestContext, sink: Sink): Promise<void>;
}

const DEFAULT_GAP_MS = 1000;

/** Gives each operation its services, and makes its parts callable by the other replicas. */
export function bindOperations<Name extends string, Given extends Services & { audit: AuditTrail }>(
  declared: Record<Name, AnyOperation<NoInfer<Given>>>,
  services: Given,
): Record<Name, BoundOperation> {
  const names = Object.keys(declared) as Name[];
  const entries = names.map((name) => [name, bindOperation(name, declared[name], services)]);
  return Object.fromEntries(entries) as Record<Name, BoundOperation>;
}

function bindOperation<Given extends Services & { audit: AuditTrail }>(
  name: string,
  declared: AnyOperation<Given>,
  services: Given,
): BoundOperation {
  const ask = services.shards.register(name, declared.parts ?? {}, services);
  // The declaration's own types have been checked by `operation`, and are not known here.
  const callOf = (context: RequestContext): never => ({ ...context, ask }) as never;
  const { topic } = declared;

  function authorize(caller: Caller): void {
    if (declared.isForAdmins) demandAdmin(caller);
  }

  async function run(input: unknown, context: RequestContext): Promise<unknown> {
    const { caller } = context;
    authorize(caller);
    const act = async (): Promise<unknown> =>
      declared.run(input as never, callOf(context), services);
    const entry = declared.audit?.(input as never);
    if (entry) return services.audit.track(caller, { ...entry, via: 'api' }, act);
    // A topic that is run again at each change has no effect, so it can also wait for access reviews.
    return topic && !topic.subscribe ? caller.permissions.whenDecided(act) : act();
  }

  return {
    format: declared.format ?? 'json',
    isShared: declared.isShared ?? false,
    authorize,
    parse: (given) => check(declared.input, given),
    run,
    topic: topic && {
      holdsRows: !topic.holdsNoRows,
      changes: topic.changes?.(services) ?? services.readers.changes,
      edits: topic.edits?.(services) ?? anyChange(),
      gapMs: topic.gapMs ?? DEFAULT_GAP_MS,
      accept(given, caller) {
        authorize(caller);
        return check(topic.input ?? declared.input, given) as object;
      },
      maxAgeMs: (input) => topic.maxAgeMs?.(input as never) ?? Infinity,
      read: run,
      subscribe:
        topic.subscribe &&
        ((input, context, sink) =>
          topic.subscribe!(input as never, callOf(context), services, sink)),
    },
  };
}

/** The input as the schema reads it, or an error that names the first parameter at fault. */
export function check<Input>(schema: z.ZodType<Input>, input: unknown): Input {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  const issue = result.error.issues[0]!;
  const { path, message } = issue;
  const subject = path.join('.') || 'The body';
  const sentence = /^[A-Z]/.test(message) ? `${subject}: ${message}.` : `${subject} ${message}.`;
  throw new ApiError(isOverLimit(issue) ? 'limit-exceeded' : 'bad-request', sentence);
}

/** Every `max` in a request's schema is a limit. A number too large to be an integer is just wrong. */
function isOverLimit(issue: z.core.$ZodIssue): boolean {
  if (issue.code === 'too_big') return issue.origin !== 'int';
  return issue.code === 'custom' && issue.params?.isLimit === true;
}
