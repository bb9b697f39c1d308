import { LIMITS } from '@/lib/api/limits';
import { Pieces } from '@/lib/formats/json-lines';
import { SourceError } from '@/lib/sources/source-error';
import { parseAnswer } from '@/lib/sources/transport/client';
import { BracketScanner } from './bracket-scanner';

/** One object's JSON, and where in it the entries of its managedFields lie, if that is known. */
export interface SplitValue {
  /** Null if it was too large to hold. */
  bytes: Buffer | null;
  managedFields?: { from: number; to: number };
}

/** An object over the limit is still read up to this size, so that it can be named. */
export const LARGEST_HELD = 4 * LIMITS.objectBytes;

const LARGEST_OUTLINE = 8 * 1024 * 1024;

const MANAGED_FIELDS = Buffer.from('"managedFields":[');

/** The object, its metadata, and then the list. */
const MANAGED_FIELDS_LEVELS = 2;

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
  private value: { start: number; managedFrom?: number; managedTo?: number } | undefined;

  /** Takes the values that are `levels` deep inside the top-level field with the given key. */
  constructor(
    private readonly key: RegExp,
    levels: 0 | 1,
  ) {
    this.valueDepth = 2 + levels;
    this.scanner = new BracketScanner(this.valueDepth + MANAGED_FIELDS_LEVELS);
  }

  /** The values that end in this chunk. */
  push(chunk: Buffer): SplitValue[] {
    const { scanner, valueDepth } = this;
    const values: SplitValue[] = [];
    let from = 0;
    for (let at = scanner.next(chunk, 0); at >= 0; at = scanner.next(chunk, at + 1)) {
      const { level, isOpening } = scanner;
      if (level > valueDepth) {
        if (level === valueDepth + MANAGED_FIELDS_LEVELS) this.noteMember(chunk, at, isOpening);
      } else if (isOpening) {
        this.addToOutline(chunk, from, at);
        from = at;
        if (level === 2) this.isWanted = this.key.test(this.tail);
        if (this.isWanted && level === valueDepth) this.value = { start: this.chunkStart + at };
      } else if (this.value) {
        const { start, managedFrom = 0, managedTo } = this.value;
        const managedFields = managedTo
          ? { from: managedFrom - start, to: managedTo - start }
          : undefined;
        const bytes = this.pieces.finish(chunk.subarray(from, at + 1));
        values.push({ bytes: bytes && asBuffer(bytes), managedFields });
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

  /**
   * A key that spans two chunks is missed. The object is then parsed in full, which is only slower.
   */
  private noteMember(chunk: Buffer, at: number, isOpening: boolean): void {
    const { value } = this;
    if (!value || value.managedTo !== undefined) return;
    if (value.managedFrom !== undefined) value.managedTo = this.chunkStart + at;
    else if (isOpening && endsAt(chunk, at, MANAGED_FIELDS))
      value.managedFrom = this.chunkStart + at + 1;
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

function endsAt(chunk: Buffer, last: number, text: Buffer): boolean {
  const start = last + 1 - text.length;
  for (let index = text.length - 1; index >= 0; index--) {
    if (start < 0 || chunk[start + index] !== text[index]) return false;
  }
  return true;
}

/** Nearly half of a pod's text, and more of the time to parse it, is its managedFields. */
export function parseWithoutManagedFields(
  bytes: Buffer,
  range: SplitValue['managedFields'],
): unknown {
  if (!range) return parseAnswer(bytes);
  return parseAnswer(bytes.toString('utf8', 0, range.from) + bytes.toString('utf8', range.to));
}

/** Shares the memory of the bytes. */
export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}
