const NEWLINE = 0x0a;

const utf8 = new TextDecoder();

/** Collects a value that arrives in several chunks, and holds at most `largest` bytes of it. */
export class Pieces {
  private held: Uint8Array[] = [];
  private size = 0;

  constructor(private readonly largest: number) {}

  add(piece: Uint8Array): void {
    this.size += piece.length;
    if (this.size > this.largest) this.held = [];
    else if (piece.length > 0) this.held.push(piece);
  }

  /** The complete value, or null if it was too large to hold. */
  finish(last: Uint8Array): Uint8Array | null {
    if (this.size === 0) return last;
    this.add(last);
    const joined = this.size > this.largest ? null : new Uint8Array(this.size);
    let at = 0;
    for (const piece of this.held) {
      joined?.set(piece, at);
      at += piece.length;
    }
    this.held = [];
    this.size = 0;
    return joined;
  }
}

/**
 * Splits a stream that has one JSON value on each line: a Kubernetes watch, a replica's answer, or
 * the progress of an action. Empty lines are skipped, and an unfinished last line is never returned.
 */
export class LineSplitter {
  private readonly pieces: Pieces;

  constructor(longestLine = Infinity) {
    this.pieces = new Pieces(longestLine);
  }

  /** The lines that this chunk completes, with null for one that was too long to hold. */
  push(chunk: Uint8Array): (Uint8Array | null)[] {
    const lines = [];
    let from = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, from)) {
      const line = this.pieces.finish(chunk.subarray(from, end));
      if (line?.length !== 0) lines.push(line);
      from = end + 1;
    }
    this.pieces.add(chunk.subarray(from));
    return lines;
  }

  /** Like `push`, but decodes the lines as UTF-8 and leaves out any that was too long. */
  pushText(chunk: Uint8Array): string[] {
    return this.push(chunk).flatMap((line) => (line ? [utf8.decode(line)] : []));
  }
}
