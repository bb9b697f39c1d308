import { Arena, moveRun } from './arena';
import type { Column, Writer } from './column';
import type { PackedText } from './packed';

/** Text that few rows share, as UTF-8 outside the JavaScript heap. */
export class TextColumn implements Column<PackedText> {
  readonly storage = 'text';
  readonly arena = new Arena((length) => Buffer.alloc(length));
  /** 1 for each byte that a value has ever had. Most words then need no scan of addresses. */
  readonly alphabet = new Uint8Array(256);
  /** A number for each slot that a query has worked out from its value. It becomes NaN when that is written. */
  derived: Float64Array | undefined;
  /** False once a slot has been written. */
  isDerivedWhole = false;

  get slotBytes(): number {
    return this.arena.slotBytes;
  }

  get valueBytes(): number {
    return this.arena.valueBytes;
  }

  move(from: number, to: number): void {
    this.arena.move(from, to);
    this.forget(to);
  }

  resize(capacity: number): void {
    this.arena.resize(capacity);
    if (this.derived?.length !== capacity) this.derived = undefined;
  }

  writer({ bytes, bounds }: PackedText): Writer {
    for (let at = 0; at < bytes.length; at++) this.alphabet[bytes[at]!] = 1;
    return (slot, index) => {
      const start = this.arena.reserve(slot, bounds[index + 1]! - bounds[index]!);
      moveRun(bytes, bounds[index]!, bounds[index + 1]!, this.arena.units, start);
      this.forget(slot);
    };
  }

  clear(slot: number): void {
    this.arena.reserve(slot, 0);
    this.forget(slot);
  }

  read(slot: number): string {
    const { units, starts, lengths } = this.arena;
    return units.toString('utf8', starts[slot], starts[slot]! + lengths[slot]!);
  }

  private forget(slot: number): void {
    if (this.derived) this.derived[slot] = NaN;
    this.isDerivedWhole = false;
  }
}
