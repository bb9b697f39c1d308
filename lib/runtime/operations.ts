import * as z from 'zod';
import { LIMITS } from '@/lib/api/limits';
import { operation } from '@/lib/operations/operation';
import type { Streams } from '@/lib/operations/streams';
import * as features from './features';

const topics = Object.entries(features).flatMap(([name, declared]) =>
  'topic' in declared ? [name] : [],
);

const subscription = z.object({ topic: z.enum(topics), request: z.unknown().default({}) });

const stream = operation({
  summary: 'Many subscriptions on one stream of server-sent events.',
  input: z.object({
    subscriptions: z
      .array(subscription)
      .min(1, 'must not be empty')
      .max(LIMITS.subscriptionsPerStream, 'are over the limit of 64 on one stream'),
    /** A topic that would send another snapshot may send a patch of its last value instead. */
    patches: z.boolean().default(false),
  }),
  format: 'events',
  run: ({ subscriptions, patches }, call, { streams }: { streams: Streams }) =>
    streams.ofMany(subscriptions, call, patches),
});

/** All that the API can do. */
export const OPERATIONS = { ...features, stream };

type Operations = typeof OPERATIONS;

export type OperationName = keyof Operations;

export type TopicName = {
  [Name in OperationName]: Operations[Name] extends { topic: object } ? Name : never;
}[OperationName];

/** A subscription's request as a client writes it, with defaults left out. */
export type TopicParameters<Name extends TopicName> = z.input<
  NonNullable<Operations[Name]['topic']['input']>
>;

export type OutputOf<Name extends OperationName> = Awaited<ReturnType<Operations[Name]['run']>>;
