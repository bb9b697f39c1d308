import { resized, type Column, type Writer } from './column';
import { Dictionary } from './dictionary';
import type { PackedShared } from './packed';

/** Values that repeat, as codes into a dictionary, so that a filter tests each value once. */
export class SharedColumn implements Column<PackedShared> {
  readonly storage = 'shared';
  readonly dictionary = new Dictionary();
  codes = new Uint32Array(0);

  get slotBytes(): number {
    return this.codes.byteLength;
  }

  get valueBytes(): number {
    return this.dictionary.bytes;
  }

  move(from: number, to: number): void {
    this.codes[to] = this.codes[from]!;
    this.codes[from] = 0;
  }

  resize(capacity: number): void {
    this.codes = resized(this.codes, capacity);
  }

  writer({ values, codes }: PackedShared): Writer {
    const acquire = this.dictionary.acquirer(values);
    return (slot, index) => {
      const code = acquire(codes[index]!, this.codes[slot]!);
      this.dictionary.release(this.codes[slot]!);
      this.codes[slot] = code;
    };
  }

  clear(slot: number): void {
    this.dictionary.release(this.codes[slot]!);
    this.codes[slot] = 0;
  }

  code(slot: number): number {
    return this.codes[slot]!;
  }

  read(slot: number): string | null {
    return this.dictionary.values[this.codes[slot]!] ?? null;
  }
}
