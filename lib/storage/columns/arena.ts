import { resized } from './column';

const SMALLEST = 256;

/** Room for a quarter more, so that copying costs a constant for each unit written. */
const HEADROOM = 1.25;
const MOST_GROWTH = 8;

/**
 * A run of numbers for each slot, all in one typed array. The garbage collector sees three arrays
 * where it would see a million strings, and a scan reads memory in order.
 */
export class Arena<Units extends Uint8Array | Uint32Array> {
  starts = new Uint32Array(0);
  lengths = new Uint32Array(0);
  units: Units;
  /** No run lies beyond this. */
  used = 0;
  private live = 0;

  constructor(private readonly allocate: (length: number) => Units) {
    this.units = allocate(0);
  }

  get slotBytes(): number {
    return 2 * this.starts.byteLength;
  }

  get valueBytes(): number {
    return this.live * this.units.BYTES_PER_ELEMENT;
  }

  move(from: number, to: number): void {
    this.starts[to] = this.starts[from]!;
    this.lengths[to] = this.lengths[from]!;
    this.lengths[from] = 0;
  }

  resize(capacity: number): void {
    const isShrinking = capacity < this.starts.length;
    this.starts = resized(this.starts, capacity);
    this.lengths = resized(this.lengths, capacity);
    if (isShrinking) this.repack(0);
  }

  /** Gives the slot a run of this length and returns its start. `units` may be a new array. */
  reserve(slot: number, length: number): number {
    const fits = length <= this.lengths[slot]!;
    this.live -= this.lengths[slot]!;
    this.lengths[slot] = 0;
    if (!fits) {
      if (this.used + length > this.units.length) this.repack(length);
      this.starts[slot] = this.used;
      this.used += length;
    }
    this.lengths[slot] = length;
    this.live += length;
    return this.starts[slot]!;
  }

  /** Drops the gaps. It walks every slot, so it leaves room in proportion to their number. */
  private repack(wanted: number): void {
    const { starts, lengths, units: old } = this;
    // Slots that are still empty will probably be filled like the others.
    const filled = lengths.findLastIndex((length) => length > 0) + 1;
    const growth = Math.max(HEADROOM, Math.min(starts.length / filled, MOST_GROWTH));
    const room = Math.max((this.live + wanted) * growth, starts.length, SMALLEST);
    const units = this.allocate(Math.ceil(room));
    // Neighbouring runs are moved together: `from` to `to` is read and not yet written.
    let from = 0;
    let to = 0;
    let used = 0;
    for (let slot = 0; slot < starts.length; slot++) {
      const length = lengths[slot]!;
      if (length === 0) continue;
      if (starts[slot] !== to) {
        moveRun(old, from, to, units, used - (to - from));
        from = to = starts[slot]!;
      }
      starts[slot] = used;
      to += length;
      used += length;
    }
    moveRun(old, from, to, units, used - (to - from));
    this.units = units;
    this.used = used;
  }
}

/** A loop beats `set` on short runs, for which making the view is most of the cost. */
export function moveRun(
  source: Uint8Array | Uint32Array,
  from: number,
  to: number,
  target: Uint8Array | Uint32Array,
  at: number,
): void {
  if (to - from > 128) return target.set(source.subarray(from, to), at);
  for (let index = from; index < to; index++) target[at++] = source[index]!;
}
