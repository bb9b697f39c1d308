import { BracketScanner } from '@/lib/sources/api-server/bracket-scanner';

const OPEN_BRACE = 0x7b;
const LARGEST_PART = 16 * 1024 * 1024;

/**
 * Cuts an answer into its objects, events or list items, and the bytes between them. Every byte is
 * in one part. An answer that is not JSON is cut only where it grows too large to hold.
 */
export class ObjectCutter {
  private readonly level: number;
  private readonly scanner: BracketScanner;
  private isJson: boolean | undefined;
  private held: Buffer[] = [];
  private heldBytes = 0;

  constructor(isList: boolean) {
    // An item lies within the list and its `items`.
    this.level = isList ? 3 : 1;
    this.scanner = new BracketScanner(this.level);
  }

  /** The parts that end in this chunk. */
  push(chunk: Buffer): Buffer[] {
    if (chunk.length === 0) return [];
    const { scanner } = this;
    const parts: Buffer[] = [];
    let from = 0;
    this.isJson ??= chunk[0] === OPEN_BRACE;
    let at = this.isJson ? scanner.next(chunk, 0) : -1;
    for (; at >= 0; at = scanner.next(chunk, at + 1)) {
      if (scanner.level !== this.level) continue;
      const end = scanner.isOpening ? at : at + 1;
      this.held.push(chunk.subarray(from, end));
      parts.push(this.rest());
      from = end;
    }
    this.held.push(chunk.subarray(from));
    this.heldBytes += chunk.length - from;
    return this.heldBytes > LARGEST_PART ? [...parts, this.rest()] : parts;
  }

  /** Takes the bytes after the last part. */
  rest(): Buffer {
    const part = this.held.length === 1 ? this.held[0]! : Buffer.concat(this.held);
    this.held = [];
    this.heldBytes = 0;
    return part;
  }
}
