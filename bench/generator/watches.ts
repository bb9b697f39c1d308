import type { Writable } from 'node:stream';
import { setImmediate, setTimeout } from 'node:timers/promises';

interface History {
  lostUpTo: number;
  lines: [version: number, line: () => string][];
}

/** How many events are kept. It is enough for a watch that reconnects at once. */
const HISTORY = 2000;
const EXPIRED = '{"type":"ERROR","object":{"kind":"Status","code":410,"message":"too old"}}\n';

/** The open watches of a generated fleet, its resource version, and a short history of events. */
export class Watches {
  version = 1;
  private readonly streams = new Map<string, Writable>();
  private readonly histories = new Map<string, History>();

  open(cluster: number, resource: string, from: number, stream: Writable): void {
    const key = `${cluster} ${resource}`;
    const { lostUpTo = 0, lines = [] } = this.histories.get(key) ?? {};
    if (from < lostUpTo) return void stream.end(EXPIRED);
    for (const [version, line] of lines) if (version > from) stream.write(line(), 'latin1');
    this.streams.set(key, stream);
    stream.once('close', () => this.streams.get(key) === stream && this.streams.delete(key));
  }

  /** Gives the object the next version. `render` must give the same text whenever it is called. */
  send(
    cluster: number,
    resource: string,
    type: string,
    render: (version: number) => string,
  ): Writable | undefined {
    const key = `${cluster} ${resource}`;
    const version = ++this.version;
    const line = (): string => `{"type":"${type}","object":${render(version)}}\n`;
    const history = this.histories.get(key) ?? { lostUpTo: 0, lines: [] };
    this.histories.set(key, history);
    if (history.lines.push([version, line]) > HISTORY) history.lostUpTo = history.lines.shift()![0];
    const stream = this.streams.get(key);
    if (!stream?.writable) return undefined;
    stream.write(line(), 'latin1');
    return stream;
  }

  /** Sends every watch a bookmark, as an API server does about once a minute. */
  sendBookmarks(): void {
    const bookmark = {
      type: 'BOOKMARK',
      object: { metadata: { resourceVersion: `${this.version}` } },
    };
    for (const stream of this.streams.values())
      if (stream.writable) stream.write(`${JSON.stringify(bookmark)}\n`);
  }

  /** Ends every watch of a resource with a 410, and keeps no event of what `change` then does. */
  expire(resource: string, change: () => void): void {
    for (const [key, stream] of this.streams) {
      if (!key.endsWith(` ${resource}`)) continue;
      stream.end(EXPIRED);
      this.streams.delete(key);
    }
    change();
    for (const [key, history] of this.histories) {
      if (key.endsWith(` ${resource}`)) history.lostUpTo = this.version;
    }
  }
}

const MOST_BUFFERED_BYTES = 256 * 1024;

/** Waits while the watch is not being read. */
export async function paced(stream: Writable | undefined, step: number): Promise<void> {
  if (step % 200 === 0) await setImmediate();
  while (stream && !stream.destroyed && stream.writableLength > MOST_BUFFERED_BYTES)
    await setTimeout(2);
}
