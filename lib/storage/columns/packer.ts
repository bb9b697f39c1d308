import type { Storage, Value } from '@/lib/storage/row';
import { resized } from './column';
import type { Packed } from './packed';

/**
 * Packs one field of some rows as they come. It holds as few of their strings as it can, since the
 * garbage collector would copy each several times before the batch is full.
 */
export interface Packer {
  add(value: Value): void;
  /** Returns the rows so far, and starts afresh. */
  finish(): Packed;
}

export function packerFor(storage: Storage): Packer {
  return new PACKERS[storage]();
}

export function pack(storage: Storage, rows: Value[]): Packed {
  const packer = packerFor(storage);
  for (const row of rows) packer.add(row);
  return packer.finish();
}

class NumberPacker implements Packer {
  private numbers: number[] = [];

  add(value: Value): void {
    this.numbers.push(Number(value ?? NaN));
  }

  finish(): Packed {
    return { storage: 'number', numbers: new Float64Array(this.numbers.splice(0)) };
  }
}

/** In UTF-8, a unit of UTF-16 takes at most this many bytes. */
const MOST_BYTES_PER_UNIT = 3;

const encoder = new TextEncoder();

class TextPacker implements Packer {
  private bytes = new Uint8Array(0);
  private bounds = [0];

  add(value: Value): void {
    const text = `${value ?? ''}`;
    let end = this.bounds[this.bounds.length - 1]!;
    const needed = end + text.length * MOST_BYTES_PER_UNIT;
    if (needed > this.bytes.length) this.bytes = resized(this.bytes, 2 * needed);
    const { bytes } = this;
    let at = 0;
    // For a name or a uid, this loop is quicker than a native call.
    for (let code; at < text.length && (code = text.charCodeAt(at)) < 0x80; at++)
      bytes[end++] = code;
    if (at < text.length) end += encoder.encodeInto(text.slice(at), bytes.subarray(end)).written;
    this.bounds.push(end);
  }

  finish(): Packed {
    const bounds = new Uint32Array(this.bounds);
    this.bounds = [0];
    return { storage: 'text', bytes: this.bytes.slice(0, bounds.at(-1)), bounds };
  }
}

class SharedPacker implements Packer {
  protected codes: number[] = [];
  private known = new Map<string | null, number>();
  private last: string | null | undefined;
  private lastCode = 0;

  add(value: Value): void {
    const entry = value === null ? null : `${value}`;
    // Neighbours mostly agree, and comparing is quicker than hashing.
    if (entry !== this.last) {
      this.last = entry;
      this.lastCode = this.known.get(entry) ?? this.known.size;
      if (this.lastCode === this.known.size) this.known.set(entry, this.lastCode);
    }
    this.codes.push(this.lastCode);
  }

  finish(): Packed {
    return { storage: 'shared', ...this.take() };
  }

  protected take(): { values: (string | null)[]; codes: Uint32Array } {
    const values = [...this.known.keys()];
    this.known = new Map();
    this.last = undefined;
    return { values, codes: new Uint32Array(this.codes.splice(0)) };
  }
}

class ListPacker extends SharedPacker {
  private bounds = [0];

  override add(list: Value): void {
    for (const entry of list as string[]) super.add(entry);
    this.bounds.push(this.codes.length);
  }

  override finish(): Packed {
    const bounds = new Uint32Array(this.bounds);
    this.bounds = [0];
    return { storage: 'list', ...this.take(), bounds };
  }
}

const PACKERS = { number: NumberPacker, text: TextPacker, shared: SharedPacker, list: ListPacker };
