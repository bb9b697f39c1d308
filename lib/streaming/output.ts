import type { Readable } from 'node:stream';

/** Keeps the first bytes that some streams bring, up to one limit for them all, and drops the rest. */
export class BoundedOutput {
  isTruncated = false;

  constructor(private room: number) {}

  /** Reads the stream to its end. A character that the limit cuts in two is dropped whole. */
  async read(stream: Readable): Promise<string> {
    const chunks: Buffer[] = [];
    for await (const chunk of stream as AsyncIterable<Buffer>) {
      this.isTruncated ||= chunk.length > this.room;
      if (this.room > 0) chunks.push(chunk.subarray(0, this.room));
      this.room = Math.max(this.room - chunk.length, 0);
    }
    const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
    return decoder.decode(Buffer.concat(chunks), { stream: this.isTruncated });
  }
}

const LONGEST_LINE = 1024;

/** Takes one short line from the stream, and leaves the rest in it. It is '' if the stream ends first. */
export async function readLine(stream: Readable): Promise<string> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of stream.iterator({ destroyOnReturn: false })) {
    bytes = Buffer.concat([bytes, chunk as Buffer]);
    const end = bytes.indexOf('\n');
    if (end < 0 && bytes.length <= LONGEST_LINE) continue;
    stream.unshift(bytes.subarray(end + 1));
    return bytes.subarray(0, Math.max(end, 0)).toString();
  }
  return '';
}
