import { Arena } from './arena';
import { resized, type Column, type Writer } from './column';
import { Dictionary } from './dictionary';
import type { PackedLists } from './packed';

/** The bit that a code sets in the mask of each row that has it. */
export function bitOf(code: number): number {
  return 1 << (code & 31);
}

/**
 * Several values for each row, such as its labels. Each value has its own code, so one label that
 * is unique to a pod does not make the pod's other labels unique too.
 */
export class ListColumn implements Column<PackedLists> {
  readonly storage = 'list';
  readonly dictionary = new Dictionary();
  readonly arena = new Arena((length) => new Uint32Array(length));
  /** By slot. A row that lacks a code's bit lacks the code, which rules most rows out without reading their lists. */
  masks = new Int32Array(0);

  get slotBytes(): number {
    return this.arena.slotBytes + this.masks.byteLength;
  }

  get valueBytes(): number {
    return this.arena.valueBytes + this.dictionary.bytes;
  }

  move(from: number, to: number): void {
    this.arena.move(from, to);
    this.masks[to] = this.masks[from]!;
  }

  resize(capacity: number): void {
    this.arena.resize(capacity);
    this.masks = resized(this.masks, capacity);
  }

  writer({ values, codes, bounds }: PackedLists): Writer {
    const acquire = this.dictionary.acquirer(values);
    const taken: number[] = [];
    return (slot, index) => {
      const length = bounds[index + 1]! - bounds[index]!;
      const { units, starts, lengths } = this.arena;
      for (let at = 0; at < length; at++) {
        const before = at < lengths[slot]! ? units[starts[slot]! + at]! : 0;
        taken[at] = acquire(codes[bounds[index]! + at]!, before);
      }
      this.release(slot);
      const start = this.arena.reserve(slot, length);
      let mask = 0;
      for (let at = 0; at < length; at++)
        mask |= bitOf((this.arena.units[start + at] = taken[at]!));
      this.masks[slot] = mask;
    };
  }

  clear(slot: number): void {
    this.release(slot);
    this.arena.reserve(slot, 0);
  }

  read(slot: number): string[] {
    const { units, starts, lengths } = this.arena;
    const values: string[] = [];
    for (let at = 0; at < lengths[slot]!; at++) {
      values.push(this.dictionary.values[units[starts[slot]! + at]!]!);
    }
    return values;
  }

  private release(slot: number): void {
    const { units, starts, lengths } = this.arena;
    for (let at = 0; at < lengths[slot]!; at++) this.dictionary.release(units[starts[slot]! + at]!);
  }
}
