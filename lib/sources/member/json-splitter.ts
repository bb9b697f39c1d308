import { SourceError } from '@/lib/sources/source-error';
import { parseAnswer } from '@/lib/sources/transport/client';
import { Pieces } from './pieces';

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
/** With bit 0x20 set, `[` reads as `{` and `]` as `}`. */
const OPEN = 0x7b;
const CLOSE = 0x7d;

const LARGEST_OUTLINE = 8 * 1024 * 1024;

/**
 * Cuts the values at one depth out of a JSON document as its chunks arrive, without parsing them.
 * A list of any size then needs memory for one item only, and each item keeps its exact bytes.
 */
export class JsonSplitter {
  private depth = 0;
  private inString = false;
  /** 1 if the last chunk ended in a backslash, so that this one starts with an escaped byte. */
  private skip = 0;
  private isInValue = false;
  private readonly value = new Pieces();
  /** The document with `0` in place of each value. */
  private outline = '';
  private isWanted = false;

  /** Takes the values that are `levels` deep inside the top-level member whose key fits. */
  constructor(
    private readonly key: RegExp,
    private readonly levels: 0 | 1,
  ) {}

  /** The values that end in this chunk. One that is too large to hold is null. */
  push(chunk: Buffer): (Buffer | null)[] {
    const values: (Buffer | null)[] = [];
    const valueDepth = 2 + this.levels;
    let from = 0;
    for (let at = this.nextBracket(chunk, 0); at >= 0; at = this.nextBracket(chunk, at + 1)) {
      if ((chunk[at]! | 0x20) === OPEN) {
        if (++this.depth > valueDepth) continue;
        this.note(chunk, from, at);
        from = at;
        if (this.depth === 2) this.isWanted = this.key.test(this.outline.slice(-64));
        this.isInValue = this.isWanted && this.depth === valueDepth;
      } else if (this.depth-- === valueDepth && this.isInValue) {
        values.push(this.value.finish(chunk.subarray(from, at + 1)));
        this.outline += '0';
        this.isInValue = false;
        from = at + 1;
      }
    }
    if (this.isInValue) this.value.add(chunk.subarray(from));
    else this.note(chunk, from, chunk.length);
    return values;
  }

  /** What the document holds besides the values. Throws if it is not whole. */
  finish(): unknown {
    if (this.depth !== 0) throw new SourceError('unreachable', 'the answer was cut off');
    return parseAnswer(Buffer.from(this.outline, 'latin1'));
  }

  private note(chunk: Buffer, from: number, to: number): void {
    this.outline += chunk.toString('latin1', from, to);
    if (this.outline.length > LARGEST_OUTLINE) {
      throw new SourceError('server', 'the answer is not a Kubernetes list');
    }
  }

  /** The position of the next bracket outside any string, or -1 at the end of the chunk. */
  private nextBracket(chunk: Buffer, start: number): number {
    const end = chunk.length;
    let at = start + this.skip;
    let { inString } = this;
    while (at < end) {
      const byte = chunk[at++]!;
      if (inString) {
        if (byte === QUOTE) inString = false;
        else if (byte === BACKSLASH) at++;
      } else if (byte === QUOTE) {
        inString = true;
      } else if ((byte | 0x20) === OPEN || (byte | 0x20) === CLOSE) {
        this.inString = false;
        this.skip = 0;
        return at - 1;
      }
    }
    this.inString = inString;
    this.skip = at - end;
    return -1;
  }
}
