import { resized, type Column, type Writer } from './column';
import type { PackedNumbers } from './packed';

export class NumberColumn implements Column<PackedNumbers> {
  readonly storage = 'number';
  /** NaN where there is no value. */
  numbers = new Float64Array(0);

  readonly valueBytes = 0;

  get slotBytes(): number {
    return this.numbers.byteLength;
  }

  move(from: number, to: number): void {
    this.numbers[to] = this.numbers[from]!;
    this.clear(from);
  }

  resize(capacity: number): void {
    this.numbers = resized(this.numbers, capacity).fill(NaN, this.numbers.length);
  }

  writer({ numbers }: PackedNumbers): Writer {
    return (slot, index) => {
      this.numbers[slot] = numbers[index]!;
    };
  }

  clear(slot: number): void {
    this.numbers[slot] = NaN;
  }

  read(slot: number): number | null {
    const value = this.numbers[slot]!;
    return Number.isNaN(value) ? null : value;
  }
}
