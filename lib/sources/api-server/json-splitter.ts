import { LIMITS } from '@/lib/api/limits';
import { Pieces } from '@/lib/formats/json-lines';
import { SourceError } from '@/lib/sources/source-error';
import { parseAnswer } from '@/lib/sources/transport/client';
import { BracketScanner } from './bracket-scanner';
import { UnreadFields } from './unread-fields';

/** One object's JSON, and where in it the contents of its unread fields lie. */
export interface SplitValue {
  /** Null if it was too large to hold. */
  bytes: Buffer | null;
  /** Starts and ends in turn. */
  unread: number[];
}

/** An object over the limit is still read up to this size, so that it can be named. */
export const LARGEST_HELD = 4 * LIMITS.objectBytes;

const LARGEST_OUTLINE = 8 * 1024 * 1024;

const NO_FIELDS = new UnreadFields([]);

/**
 * Cuts the values at one depth out of a JSON document as its chunks arrive, without parsing them.
 * A list of any size then needs memory for one item only, and each item keeps its exact bytes.
 */
export class JsonSplitter {
  private readonly valueDepth: number;
  private readonly scanner: BracketScanner;
  private readonly pieces = new Pieces(LARGEST_HELD);
  /** The document with `0` in place of each value. */
  private outline = '';
  /** The end of the outline, kept apart because slicing a growing string copies all of it. */
  private tail = '';
  private isWanted = false;
  /** Offsets are counted from the start of the document. */
  private chunkStart = 0;
  private value: { start: number; unread: number[] } | undefined;

  /** Takes the values that are `levels` deep inside the top-level field with the given key. */
  constructor(
    private readonly key: RegExp,
    levels: 0 | 1,
    private readonly unread = NO_FIELDS,
  ) {
    this.valueDepth = 2 + levels;
    this.scanner = new BracketScanner(this.valueDepth + unread.deepestLevel);
  }

  /** The values that end in this chunk. */
  push(chunk: Buffer): SplitValue[] {
    const { scanner, valueDepth } = this;
    const values: SplitValue[] = [];
    let from = 0;
    for (let at = scanner.next(chunk, 0); at >= 0; at = scanner.next(chunk, at + 1)) {
      const { level, isOpening } = scanner;
      if (level > valueDepth) {
        at = this.noteField(chunk, at) - 1;
      } else if (isOpening) {
        this.addToOutline(chunk, from, at);
        from = at;
        if (level === 2) this.isWanted = this.key.test(this.tail);
        if (this.isWanted && level === valueDepth)
          this.value = { start: this.chunkStart + at, unread: [] };
      } else if (this.value) {
        const bytes = this.pieces.finish(chunk.subarray(from, at + 1));
        values.push({ bytes: bytes && asBuffer(bytes), unread: this.value.unread });
        this.outline += '0';
        this.tail = '';
        this.value = undefined;
        from = at + 1;
      }
    }
    if (this.value) this.pieces.add(chunk.subarray(from));
    else this.addToOutline(chunk, from, chunk.length);
    this.chunkStart += chunk.length;
    return values;
  }

  /** Returns what the document holds besides the values. Throws if the document is incomplete. */
  finish(): unknown {
    if (this.scanner.depth !== 0) throw new SourceError('unreachable', 'the answer was cut off');
    return parseAnswer(Buffer.from(this.outline, 'latin1'));
  }

  /** Takes a bracket within a value, and returns the index from which to scan on. */
  private noteField(chunk: Buffer, at: number): number {
    const { value, scanner, unread, valueDepth } = this;
    if (!value) return at + 1;
    const offset = this.chunkStart + at - value.start;
    if (value.unread.length % 2 === 1) {
      value.unread.push(offset);
      scanner.deepestLevel = valueDepth + unread.deepestLevel;
    } else if (
      scanner.isOpening &&
      offset < LIMITS.objectBytes &&
      unread.opensAt(chunk, at, scanner.level - valueDepth)
    ) {
      value.unread.push(offset + 1);
      scanner.deepestLevel = scanner.level;
      return scanner.skipArray(chunk, at);
    }
    return at + 1;
  }

  private addToOutline(chunk: Buffer, from: number, to: number): void {
    const text = chunk.toString('latin1', from, to);
    this.outline += text;
    this.tail = (this.tail + text).slice(-64);
    if (this.outline.length > LARGEST_OUTLINE) {
      throw new SourceError('server', 'the answer is not a Kubernetes list');
    }
  }
}

/** Shares the memory of the bytes. */
export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}
