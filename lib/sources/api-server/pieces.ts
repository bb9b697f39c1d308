import { LIMITS } from '@/lib/api/limits';

/** An object over the limit is still read up to this size, so that it can be named. */
const LARGEST_HELD = 4 * LIMITS.objectBytes;

/** Collects a value that arrives in several chunks, in bounded memory. */
export class Pieces {
  private held: Buffer[] = [];
  private size = 0;

  add(piece: Buffer): void {
    this.size += piece.length;
    if (this.size > LARGEST_HELD) this.held = [];
    else if (piece.length > 0) this.held.push(piece);
  }

  /** The whole value, or null if it was too large to hold. */
  finish(last: Buffer): Buffer | null {
    if (this.size === 0) return last;
    this.add(last);
    const whole = this.size > LARGEST_HELD ? null : Buffer.concat(this.held);
    this.held = [];
    this.size = 0;
    return whole;
  }
}
