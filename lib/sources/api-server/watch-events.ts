import { LineSplitter } from '@/lib/formats/json-lines';
import { textAt } from '@/lib/kube/object';
import { SourceError } from '@/lib/sources/source-error';
import { asBuffer, JsonSplitter, LARGEST_HELD, type SplitValue } from './json-splitter';
import type { UnreadFields } from './unread-fields';

export interface WatchEvent extends SplitValue {
  type: string;
}

/** A watch's events, as they arrive together. A last line that was cut off is dropped. */
export async function* readWatchEvents(
  body: AsyncIterable<Buffer>,
  unread?: UnreadFields,
): AsyncGenerator<WatchEvent[]> {
  const lines = new LineSplitter(LARGEST_HELD);
  for await (const chunk of body) {
    const events: WatchEvent[] = [];
    for (const line of lines.push(chunk)) {
      if (line === null) events.push({ type: 'MODIFIED', bytes: null, unread: [] });
      else if (line.length > 1) events.push(parseEvent(asBuffer(line), unread));
    }
    if (events.length > 0) yield events;
  }
}

function parseEvent(line: Buffer, unread?: UnreadFields): WatchEvent {
  const splitter = new JsonSplitter(/"object"\s*:\s*$/, 0, unread);
  const [object] = splitter.push(line);
  const type = textAt(splitter.finish(), 'type');
  if (object === undefined) throw new SourceError('server', 'a watch event has no object');
  return { type, ...object };
}
