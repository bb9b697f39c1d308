import { createParser } from 'eventsource-parser';
import { applyDelta, type WindowDelta } from '@/lib/api/delta';
import type { RowWindow } from '@/lib/api/window';

export interface SeenEvents {
  events: { event: string | undefined; data: unknown }[];
  comments: string[];
  /** For a stream of one window: its snapshot with every delta applied. */
  window: RowWindow | undefined;
  /** Each state that it has been in. */
  windows: RowWindow[];
  hasEnded: boolean;
}

/** Reads server-sent events in the background until the stream ends or breaks. */
export function collectEvents(body: ReadableStream<Uint8Array>): SeenEvents {
  const seen: SeenEvents = {
    events: [],
    comments: [],
    window: undefined,
    windows: [],
    hasEnded: false,
  };
  const parser = createParser({
    onComment: (comment) => seen.comments.push(comment),
    onEvent({ event, data: text }) {
      const data: unknown = JSON.parse(text);
      seen.events.push({ event, data });
      if (event === 'snapshot') seen.window = data as RowWindow;
      if (event === 'delta' && seen.window?.rows) {
        seen.window = applyDelta(seen.window, data as WindowDelta);
      }
      if (seen.window) seen.windows.push(seen.window);
    },
  });
  const decoder = new TextDecoder();
  const write = (chunk: Uint8Array): void => parser.feed(decoder.decode(chunk, { stream: true }));
  const end = (): void => void (seen.hasEnded = true);
  body.pipeTo(new WritableStream({ write })).then(end, end);
  return seen;
}
