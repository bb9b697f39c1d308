import type { Value } from '@/lib/storage/row';

/** Copies one row of a packed batch into a slot. */
export type Writer = (slot: number, index: number) => void;

/** One field of every row of a table, indexed by slot. */
export interface Column<Packed> {
  /** The memory of its slots, used or not, and about that of the values which they refer to. */
  readonly slotBytes: number;
  readonly valueBytes: number;
  resize(capacity: number): void;
  /** Gives an empty slot what another holds, and leaves that one empty. */
  move(from: number, to: number): void;
  writer(packed: Packed): Writer;
  /** Releases what the slot holds; it then reads as having no value. */
  clear(slot: number): void;
  read(slot: number): Value;
}

type NumberArray = Uint8Array | Int32Array | Uint32Array | Float64Array;

/** A copy of the array with another length, with zeros in any new places. */
export function resized<Numbers extends NumberArray>(array: Numbers, length: number): Numbers {
  if (array.length === length) return array;
  const copy = new (array.constructor as new (length: number) => Numbers)(length);
  copy.set(array.subarray(0, length));
  return copy;
}
