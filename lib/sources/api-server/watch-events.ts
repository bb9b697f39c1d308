import { textAt } from '@/lib/kube/object';
import { SourceError } from '@/lib/sources/source-error';
import { JsonSplitter, type SplitValue } from './json-splitter';
import { Pieces } from './pieces';

export interface WatchEvent extends SplitValue {
  type: string;
}

const NEWLINE = 0x0a;

/** A watch's events, as they arrive together. A last line that was cut off is dropped. */
export async function* readWatchEvents(body: AsyncIterable<Buffer>): AsyncGenerator<WatchEvent[]> {
  const pieces = new Pieces();
  for await (const chunk of body) {
    const events: WatchEvent[] = [];
    let from = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, from)) {
      const line = pieces.finish(chunk.subarray(from, end));
      from = end + 1;
      if (line === null) events.push({ type: 'MODIFIED', bytes: null });
      else if (line.length > 1) events.push(parseEvent(line));
    }
    pieces.add(chunk.subarray(from));
    if (events.length > 0) yield events;
  }
}

function parseEvent(line: Buffer): WatchEvent {
  const splitter = new JsonSplitter(/"object"\s*:\s*$/, 0);
  const [object] = splitter.push(line);
  const type = textAt(splitter.finish(), 'type');
  if (object === undefined) throw new SourceError('server', 'a watch event has no object');
  return { type, ...object };
}
