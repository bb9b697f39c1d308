import type { Caller } from '@/lib/access/caller';
import { check } from '@/lib/api/check';
import { ApiError, type ErrorDetail } from '@/lib/api/errors';
import { LIMITS } from '@/lib/api/limits';
import { logsRequest, type LogBatch } from '@/lib/api/logs';
import { READING_REQUESTS, type ReadingName, type ReadingRequest } from '@/lib/api/readings';
import { windowRequest, type Subscription, type WindowRequest } from '@/lib/api/requests';
import { childController, onAbort } from '@/lib/async/lifetime';
import type { WindowListener } from '@/lib/tables/live-window';
import type { Windows } from '@/lib/tables/windows';
import { EventStream, type StreamValue } from './event-stream';
import type { Readings } from './readings';
import { SubscriptionBudget } from './subscription-budget';
import type { Logs } from './trace-parts';

/** Where a subscription's events go, and until when. */
interface Place {
  stream: EventStream;
  id: number;
  signal: AbortSignal;
}

export interface StreamSources {
  windows: Pick<Windows, 'subscribe'>;
  readings: Readings;
  logs: Logs;
  explain(error: unknown): ErrorDetail;
}

/** Opens event streams, counts them for each user, and ends them all with the signal. */
export class Streams {
  private readonly openByUser = new Map<string, number>();
  private readonly budget = new SubscriptionBudget();

  constructor(
    private readonly sources: StreamSources,
    private readonly signal: AbortSignal,
  ) {}

  /** A stream of one window. A request that is at fault throws, before anything is sent. */
  async ofWindow(
    request: WindowRequest,
    caller: Caller,
    until: AbortSignal,
  ): Promise<ReadableStream> {
    const lifetime = this.admit(caller, until);
    const stream = new EventStream(false, lifetime);
    try {
      await this.budget.reserve(caller.id, 'rows', request, lifetime.signal);
      const listener = listenerFor(stream, 0);
      await this.sources.windows.subscribe(request, caller, listener, lifetime.signal);
    } catch (error) {
      lifetime.abort();
      throw error;
    }
    return stream.body;
  }

  /** A stream of many subscriptions, none of which waits for or fails with another. */
  ofMany(subscriptions: Subscription[], caller: Caller, until: AbortSignal): ReadableStream {
    const lifetime = this.admit(caller, until);
    const stream = new EventStream(true, lifetime);
    subscriptions.forEach((subscription, id) => {
      this.follow(subscription, caller, { stream, id, signal: lifetime.signal }).catch((error) =>
        stream.fail(id, this.sources.explain(error)),
      );
    });
    return stream.body;
  }

  private async follow(
    { topic, request }: Subscription,
    caller: Caller,
    place: Place,
  ): Promise<void> {
    const { windows, readings, logs, explain } = this.sources;
    const { stream, id, signal } = place;
    const answer = (value: StreamValue): void => stream.update(id, value);
    if (topic === 'rows') {
      const window = check(windowRequest, request);
      await this.budget.reserve(caller.id, topic, window, signal);
      return windows.subscribe(window, caller, listenerFor(stream, id), signal);
    }
    if (topic === 'logs') {
      const take = (batch: LogBatch): void => stream.append(id, batch);
      const reader = { hasRoom: () => stream.hasRoom, take };
      return logs.send(check(logsRequest, request), caller, reader, signal);
    }
    const failure = (error: unknown): void => stream.fail(id, explain(error));
    const checked = check<ReadingRequest<ReadingName>>(READING_REQUESTS[topic], request);
    await this.budget.reserve(caller.id, topic, checked, signal);
    readings.subscribe(topic, checked, caller, { answer, failure }, signal);
  }

  /** Counts a stream among the user's until it or their sign-in ends. Throws if they have too many. */
  admit({ id, onEnd }: Caller, until: AbortSignal): AbortController {
    const count = (change: number): void => {
      const open = (this.openByUser.get(id) ?? 0) + change;
      if (open > 0) this.openByUser.set(id, open);
      else this.openByUser.delete(id);
    };
    if ((this.openByUser.get(id) ?? 0) >= LIMITS.streamsPerUser) {
      throw new ApiError('too-many-streams', 'You are at the limit of 1,000 open streams.');
    }
    const lifetime = childController(this.signal);
    count(1);
    onAbort(lifetime.signal, () => count(-1));
    onAbort(until, () => lifetime.abort());
    onEnd?.(() => lifetime.abort(), lifetime.signal);
    return lifetime;
  }
}

function listenerFor(stream: EventStream, id: number): WindowListener {
  return {
    window: (window) => stream.update(id, window),
    failure: (error) => stream.fail(id, error),
  };
}
