const QUOTE = 0x22;
const BACKSLASH = 0x5c;

/** With bit 0x20 set, `[` reads as `{` and `]` as `}`. */
const OPEN = 0x7b;
const CLOSE = 0x7d;
const OPEN_ARRAY = 0x5b;
const CLOSE_ARRAY = 0x5d;
const COMMA = 0x2c;

/**
 * Finds the outer brackets of JSON that comes in chunks. Every byte of every list passes through
 * here, so it keeps its state in locals and stays in its loop for brackets that lie deeper.
 */
export class BracketScanner {
  /** How many brackets are open. */
  depth = 0;
  /** The depth of the bracket that was found last: 1 for the outermost pair. */
  level = 0;
  isOpening = false;
  private inString = false;
  /** 1 if the last chunk ended in a backslash, so that this one starts with an escaped byte. */
  private skip = 0;

  /** Brackets that lie deeper are not reported. It may be changed between two calls. */
  constructor(public deepestLevel: number) {}

  /**
   * For the array that was just found to open: the index of its closing bracket, if that can be
   * proved without reading what lies between, and otherwise the index after the opening one.
   *
   * The next `]` closes it if no `[` comes first and it is not within a string. It cannot be within
   * one if `,"` or `},"` and a letter follow, since no letter may follow the end of a string.
   */
  skipArray(chunk: Buffer, opening: number): number {
    const start = opening + 1;
    const closing = chunk[opening] === OPEN_ARRAY ? chunk.indexOf(CLOSE_ARRAY, start) : -1;
    if (closing < 0) return start;
    const comma = chunk[closing + 1] === CLOSE ? closing + 2 : closing + 1;
    const letter = chunk[comma + 2] ?? 0;
    if (chunk[comma] !== COMMA || chunk[comma + 1] !== QUOTE || letter < 0x61 || letter > 0x7a)
      return start;
    return chunk.lastIndexOf(OPEN_ARRAY, closing) === opening ? closing : start;
  }

  /** The index of the next bracket that is outside any string, or -1 at the end of the chunk. */
  next(chunk: Uint8Array, start: number): number {
    const { deepestLevel } = this;
    const end = chunk.length;
    let { depth, inString } = this;
    let at = start + this.skip;
    while (at < end) {
      if (inString) {
        while (at < end) {
          const byte = chunk[at++];
          if (byte === QUOTE) {
            inString = false;
            break;
          }
          if (byte === BACKSLASH) at++;
        }
        continue;
      }
      const byte = chunk[at++]!;
      if (byte === QUOTE) inString = true;
      else if ((byte | 0x20) === OPEN && ++depth <= deepestLevel)
        return this.found(at, depth, true);
      else if ((byte | 0x20) === CLOSE && depth-- <= deepestLevel)
        return this.found(at, depth, false);
    }
    this.depth = depth;
    this.inString = inString;
    this.skip = at - end;
    return -1;
  }

  private found(after: number, depth: number, isOpening: boolean): number {
    this.depth = depth;
    this.level = isOpening ? depth : depth + 1;
    this.isOpening = isOpening;
    this.inString = false;
    this.skip = 0;
    return after - 1;
  }
}
