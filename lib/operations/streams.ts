import type { Caller } from '@/lib/access/caller';
import { ApiError } from '@/lib/api/errors';
import { LIMITS } from '@/lib/api/limits';
import type { Clock } from '@/lib/async/clock';
import { childController, onAbort } from '@/lib/async/lifetime';
import type { BoundTopic } from './bind';
import { EventStream } from './event-stream';
import type { Sink, RequestContext } from './operation';
import { SubscriptionBudget } from './subscription-budget';
import { type TopicOptions, Topics } from './topics';

export interface Subscription {
  topic: string;
  /** It is checked when it is subscribed to, so that an invalid one fails alone. */
  request: unknown;
}

export interface StreamOptions extends TopicOptions {
  topicOf(name: string): BoundTopic;
}

/** Opens event streams, counts them for each user, and ends them all with the signal. */
export class Streams {
  private readonly openByUser = new Map<string, number>();
  private readonly budget: SubscriptionBudget;
  private readonly topics: Topics;
  private readonly clock: Clock;

  constructor(private readonly options: StreamOptions) {
    this.clock = options.readers.clock;
    this.budget = new SubscriptionBudget(this.clock, options.signal);
    this.topics = new Topics(options);
  }

  /** A stream of one subscription. An invalid request throws, before anything is sent. */
  async ofOne(subscription: Subscription, context: RequestContext): Promise<ReadableStream> {
    const lifetime = this.admit(context.caller, context.signal);
    const stream = new EventStream({}, this.clock, lifetime);
    try {
      await this.subscribe(subscription, { ...context, signal: lifetime.signal }, stream.sink(0));
    } catch (error) {
      lifetime.abort();
      throw error;
    }
    return stream.body;
  }

  /** A stream of many subscriptions, none of which waits for or fails with another. */
  ofMany(
    subscriptions: Subscription[],
    context: RequestContext,
    sendsPatches = false,
  ): ReadableStream {
    const lifetime = this.admit(context.caller, context.signal);
    const stream = new EventStream({ isMultiplexed: true, sendsPatches }, this.clock, lifetime);
    subscriptions.forEach((subscription, id) => {
      const sink = stream.sink(id);
      this.subscribe(subscription, { ...context, signal: lifetime.signal }, sink).catch((error) =>
        sink.fail(this.options.explain(error)),
      );
    });
    return stream.body;
  }

  /** Counts a stream among the user's until it ends or their sign-in does. Throws if they have too many. */
  admit({ id, onEnd }: Caller, until: AbortSignal): AbortController {
    const count = (change: number): void => {
      const open = (this.openByUser.get(id) ?? 0) + change;
      if (open > 0) this.openByUser.set(id, open);
      else this.openByUser.delete(id);
    };
    if ((this.openByUser.get(id) ?? 0) >= LIMITS.streamsPerUser) {
      throw new ApiError('too-many-streams', 'You are at the limit of 1,000 open streams.');
    }
    const lifetime = childController(this.options.signal);
    count(1);
    onAbort(lifetime.signal, () => count(-1));
    onAbort(until, () => lifetime.abort());
    onEnd?.(() => lifetime.abort(), lifetime.signal);
    return lifetime;
  }

  private async subscribe(
    { topic: name, request }: Subscription,
    context: RequestContext,
    sink: Sink,
  ): Promise<void> {
    const { caller, signal } = context;
    const topic = this.options.topicOf(name);
    const input = topic.accept(request, caller);
    if (topic.holdsRows) await this.budget.reserve(caller.id, name, input, signal);
    if (topic.subscribe) await topic.subscribe(input, context, sink);
    else this.topics.subscribe(name, topic, input, context, sink);
  }
}
