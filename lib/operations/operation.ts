import type * as z from 'zod';
import type { Caller } from '@/lib/access/caller';
import type { Exchange } from '@/lib/access/signin/access';
import type { ErrorDetail } from '@/lib/api/errors';
import type { AuditEntry } from '@/lib/api/features/audit';
import type { LogBatch } from '@/lib/api/features/logs';
import type { ChangeSignal } from '@/lib/async/changes';
import type { Readers } from '@/lib/query/readers';
import {
  type Parts,
  type Part,
  readPart,
  type ScatterGather,
  type Ask,
} from '@/lib/scatter/scatter-gather';
import type { ShardResults } from '@/lib/scatter/shard-results';
import type { SocketChannel } from './socket-channel';

/** What every operation may use. One that needs more names it in the type of its `services`. */
export interface Services {
  readers: Readers;
  shards: ScatterGather;
}

/** The request that an operation is answering. */
export interface RequestContext {
  caller: Caller;
  /** Aborts when the client has left. */
  signal: AbortSignal;
  /** The site's address and the cookies. */
  exchange: Exchange;
  /** The body of a PUT, which is a manifest. */
  body(): Promise<string>;
  /** For a topic whose answer will be another after so many milliseconds, though nothing changes. */
  expiresIn?(delayMs: number): void;
}

export interface Call<Declared> extends RequestContext {
  /** Runs one of the operation's parts in the replicas. */
  ask: Ask<Declared>;
}

export interface CsvExport {
  fileName: string;
  isComplete: boolean;
  chunks: AsyncIterable<string>;
}

/** What an operation of each format returns. */
export interface Outputs {
  json: unknown;
  /** JSON that is text already, so that an object keeps the bytes that its cluster sent. */
  'json-text': string;
  'json-lines': AsyncIterator<unknown>;
  events: ReadableStream;
  csv: CsvExport;
  yaml: { fileName: string; text: string };
  metrics: string;
  /** If the chunks fail, the connection is broken, so that a part never passes for the whole. */
  file: { fileName: string; chunks: AsyncIterable<Uint8Array> };
  /** Serves a WebSocket. What it throws is sent as the last message. */
  websocket: (channel: SocketChannel) => Promise<void>;
}

export type Format = keyof Outputs;

/** Where a subscription's events go. */
export interface Sink {
  /** Replaces all that went before. A slow client skips values. */
  update(value: object): void;
  /** Lines cannot be skipped, so their sender waits for `hasRoom`. */
  append(batch: LogBatch): void;
  hasRoom(): boolean;
  /** Nothing may follow. */
  fail(error: ErrorDetail): void;
}

/**
 * Makes an operation a topic of `/api/stream`, under the operation's name. Unless it has its own
 * `subscribe`, the operation runs again after a change, and its answer is sent if it differs.
 */
export interface Topic<Schema extends z.ZodType, Declared, Needs> {
  /** For a topic whose parameters or defaults are not those of the route. */
  input?: Schema;
  /** What the answer depends on. Unless given, that is any row or state of the cache. */
  changes?: (services: Needs) => ChangeSignal;
  /** The shortest time between two runs. It is a second unless given. */
  gapMs?: number;
  /** Changes that a user has just made, and expects to see without waiting for the gap. */
  edits?: (services: Needs) => ChangeSignal;
  /** For an answer that also depends on the time: how old it may get. */
  maxAgeMs?: (input: z.output<Schema>) => number;
  /** Sends events until the call's signal aborts. It throws if the request is invalid. */
  subscribe?: (
    input: z.output<Schema>,
    call: Call<Declared>,
    services: Needs,
    sink: Sink,
  ) => Promise<void>;
  /** It holds no rows, and so does not count against the memory for subscriptions. */
  holdsNoRows?: boolean;
}

/** What the audit log says of an operation that changes rules or registries. */
export type Audited = Pick<AuditEntry, 'action' | 'kind'> &
  Partial<Pick<AuditEntry, 'name' | 'detail'>>;

interface Declaration<Schema extends z.ZodType> {
  /** One sentence, for the OpenAPI document. */
  summary: string;
  input: Schema;
  /** Otherwise anyone who has signed in may call it, and its reads obey their permissions. */
  isForAdmins?: boolean;
  /** It is a costly read that answers JSON, so a user's equal requests that wait together get one answer. */
  isShared?: boolean;
}

/** One thing that the API can do. Its route, its stream topic, its OpenAPI entry and its calls to peers all come from this. */
export interface Operation<
  Schema extends z.ZodType,
  Output,
  Declared,
  Needs,
  As extends Format = 'json',
> extends Declaration<Schema> {
  format?: As;
  /** The entry that is written before it runs, if this input calls for one. */
  audit?: (input: z.output<Schema>) => Audited | undefined;
  /** What each replica does for its share. */
  parts?: Declared;
  run: (input: z.output<Schema>, call: Call<Declared>, services: Needs) => Output | Promise<Output>;
}

export interface HasTopic<Schema extends z.ZodType, Declared, Needs> {
  topic: Topic<Schema, Declared, Needs>;
}

/** Any operation that can run with these services. */
export interface AnyOperation<Given> extends Declaration<z.ZodType> {
  format?: Format;
  audit?: (input: never) => Audited | undefined;
  parts?: Parts<Given>;
  run: (input: never, call: never, services: Given) => unknown;
  topic?: Omit<Topic<z.ZodType, unknown, Given>, 'maxAgeMs' | 'subscribe'> & {
    maxAgeMs?: (input: never) => number;
    subscribe?: (input: never, call: never, services: Given, sink: Sink) => Promise<void>;
  };
}

type NoParts = Record<never, never>;

/** Returns the declaration as it is. It is a function so that the types of the callbacks are inferred. */
export function operation<
  Schema extends z.ZodType,
  Output,
  Declared = NoParts,
  Needs = Services,
  TopicSchema extends z.ZodType = Schema,
>(
  declaration: Operation<Schema, Output, Declared, Needs> & HasTopic<TopicSchema, Declared, Needs>,
): typeof declaration;
export function operation<
  Schema extends z.ZodType,
  Output extends Outputs[As],
  Declared = NoParts,
  Needs = Services,
  As extends Format = 'json',
>(declaration: Operation<Schema, Output, Declared, Needs, As>): typeof declaration;
export function operation<Given>(declaration: Given): Given {
  return declaration;
}

/** The `parts` and `run` of a read that asks each shard once: its part, and the merge of the results. */
export function partAndMerge<Input, Result, Output, Needs>(
  part: (input: Input, caller: Caller, services: Needs) => Result | Promise<Result>,
  merge: (results: ShardResults<Result>, input: Input, services: Needs) => Output,
): {
  parts: { read: Part<Input, Result, Needs> };
  run: (
    input: Input,
    call: Call<{ read: Part<Input, Result, Needs> }>,
    services: Needs,
  ) => Promise<Output>;
} {
  return {
    parts: { read: readPart(part) },
    run: async (input, { ask, caller }, services) =>
      merge(await ask.read(input, caller), input, services),
  };
}
