import { createParser } from 'eventsource-parser';
import { applyDelta } from '@/lib/api/delta';
import type { ErrorDetail } from '@/lib/api/errors';
import { applyPatch } from '@/lib/api/patch';
import { HEARTBEAT_MS, type StreamPayload, type SubscriptionEvent } from '@/lib/api/stream';
import { isWindow } from '@/lib/api/window';
import type { LogBuffer } from '@/lib/formats/log-buffer';
import type { TopicName } from '@/lib/runtime/operations';
import { postJson } from './http';

export interface Topic {
  topic: TopicName;
  request: object;
}

/** A log subscription has a buffer, which keeps its lines when the stream reconnects. */
export type Subscribed = Topic & { buffer?: LogBuffer };

/** The state of one subscription. Both fields are undefined until its first event. */
export interface TopicState<Value = object> {
  value?: Value;
  failure?: ErrorDetail;
}

/** The server writes at once when a stream opens, so the first wait can be short. */
const FIRST_BYTE_MS = 8000;
const SILENCE_MS = 2.5 * HEARTBEAT_MS;

export class SilenceError extends Error {}

/** The server closed the stream cleanly, as it does when a sign-in is due for renewal. */
export class ClosedError extends Error {}

const EVENTS: SubscriptionEvent['event'][] = ['snapshot', 'delta', 'patch', 'lines', 'failure'];

function advance(
  state: TopicState | undefined,
  { event, data }: SubscriptionEvent,
  buffer?: LogBuffer,
): TopicState {
  if (event === 'lines') {
    buffer?.take(data);
    return { value: buffer?.contents };
  }
  if (event === 'snapshot') return { value: data };
  if (event === 'failure') {
    // Drop the lines that the user may no longer read, or the next stream would show them again.
    if (data.code === 'forbidden') buffer?.clear();
    return { failure: data };
  }
  if (event === 'patch') return { value: applyPatch(state?.value, data) as object };
  if (!state?.value || !isWindow(state.value)) throw new Error('A delta came before its snapshot.');
  return { value: applyDelta(state.value, data) };
}

/** Reads one stream until it breaks or the signal aborts, and then throws the cause. */
export async function readStream(
  subscribed: Subscribed[],
  onState: (index: number, state: TopicState) => void,
  signal: AbortSignal,
): Promise<never> {
  const topics = subscribed.map(({ buffer, ...topic }) =>
    buffer && topic.topic === 'logs'
      ? {
          ...topic,
          request: {
            ...topic.request,
            after: buffer.after,
            isDone: buffer.contents.status?.isDone,
          },
        }
      : topic,
  );
  const states: TopicState[] = [];
  const parser = createParser({
    onEvent({ event, data: text }) {
      if (!EVENTS.some((known) => known === event)) return;
      const { id, data } = JSON.parse(text) as StreamPayload<unknown>;
      states[id] = advance(
        states[id],
        { event, data } as SubscriptionEvent,
        subscribed[id]?.buffer,
      );
      onState(id, states[id]);
    },
  });

  const request = new AbortController();
  const abort = () => request.abort(signal.reason);
  const expectWithin = (ms: number) => setTimeout(() => request.abort(new SilenceError()), ms);
  signal.addEventListener('abort', abort);
  let watchdog = expectWithin(FIRST_BYTE_MS);
  try {
    const { body } = await postJson(
      '/api/stream',
      { subscriptions: topics, patches: true },
      request.signal,
    );
    const reader = body?.getReader();
    const decoder = new TextDecoder();
    for (;;) {
      const chunk = await reader?.read();
      request.signal.throwIfAborted();
      if (!chunk?.value) throw new ClosedError();
      clearTimeout(watchdog);
      watchdog = expectWithin(SILENCE_MS);
      parser.feed(decoder.decode(chunk.value, { stream: true }));
    }
  } catch (error) {
    throw request.signal.aborted ? request.signal.reason : error;
  } finally {
    clearTimeout(watchdog);
    signal.removeEventListener('abort', abort);
    request.abort();
  }
}
