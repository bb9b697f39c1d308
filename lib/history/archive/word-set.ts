/** A set's words share the bits of one integer, one bit for each byte. */
export const MOST_BYTES = 32;

/** How far a search has come. */
export interface Progress {
  /** A bit for each beginning of a word that the text so far ends with. */
  partial: number;
  /** Every bit that `partial` has had. */
  seen: number;
}

/**
 * Searches a text for several lower-case words at once, by the shift-and algorithm. It ignores the
 * case of ASCII letters. Its time depends neither on the words nor on how often they occur.
 */
export class WordSet {
  private readonly bitsOfByte = new Int32Array(256);
  private firstBits = 0;
  private lastBits = 0;
  private size = 0;

  /** Packs words into few sets. Of a word that is longer than a set, only the end is looked for. */
  static of(words: string[]): WordSet[] {
    const sets: WordSet[] = [];
    for (const word of words) {
      const bytes = Buffer.from(word).subarray(-MOST_BYTES);
      let set = sets.find(({ size }) => size + bytes.length <= MOST_BYTES);
      if (!set) sets.push((set = new WordSet()));
      set.add(bytes);
    }
    return sets;
  }

  progressAfter(text: string): Progress {
    const progress = { partial: 0, seen: 0 };
    for (const byte of Buffer.from(text)) {
      progress.partial = this.step(progress.partial, byte);
      progress.seen |= progress.partial;
    }
    return progress;
  }

  /** Whether every word has been seen once these bytes are read too. */
  isComplete(
    partial: number,
    seen: number,
    bytes: Uint8Array,
    start: number,
    end: number,
  ): boolean {
    const { lastBits } = this;
    if ((seen & lastBits) === lastBits) return true;
    for (let at = start; at < end; at++) {
      partial = this.step(partial, bytes[at]!);
      seen |= partial;
    }
    return (seen & lastBits) === lastBits;
  }

  private step(partial: number, byte: number): number {
    return ((partial << 1) | this.firstBits) & this.bitsOfByte[byte]!;
  }

  private add(word: Buffer): void {
    this.firstBits |= 1 << this.size;
    for (const byte of word) {
      const bit = 1 << this.size++;
      this.bitsOfByte[byte]! |= bit;
      if (byte >= 0x61 && byte <= 0x7a) this.bitsOfByte[byte - 0x20]! |= bit;
    }
    this.lastBits |= 1 << (this.size - 1);
  }
}
