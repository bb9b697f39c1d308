import { Arena, moveRun } from './arena';
import type { Column, Writer } from './column';
import type { PackedText } from './packed';

/** Text that few rows share, as UTF-8 outside the JavaScript heap. */
export class TextColumn implements Column<PackedText> {
  readonly storage = 'text';
  readonly arena = new Arena((length) => Buffer.alloc(length));
  /** 1 for each byte that a value has ever had. Most words then need no scan of addresses. */
  readonly alphabet = new Uint8Array(256);

  get slotBytes(): number {
    return this.arena.slotBytes;
  }

  get valueBytes(): number {
    return this.arena.valueBytes;
  }

  move(from: number, to: number): void {
    this.arena.move(from, to);
  }

  resize(capacity: number): void {
    this.arena.resize(capacity);
  }

  writer({ bytes, bounds }: PackedText): Writer {
    for (let at = 0; at < bytes.length; at++) this.alphabet[bytes[at]!] = 1;
    return (slot, index) => {
      const start = this.arena.reserve(slot, bounds[index + 1]! - bounds[index]!);
      moveRun(bytes, bounds[index]!, bounds[index + 1]!, this.arena.units, start);
    };
  }

  clear(slot: number): void {
    this.arena.reserve(slot, 0);
  }

  read(slot: number): string {
    const { units, starts, lengths } = this.arena;
    return units.toString('utf8', starts[slot], starts[slot]! + lengths[slot]!);
  }
}
