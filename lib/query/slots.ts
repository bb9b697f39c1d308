import type { Rows } from './reader';

/** The slots without those of `removed`, which must be a subsequence of them. They are written to `into`. */
export function without(slots: Uint32Array, removed: Uint32Array, into = slots): Uint32Array {
  let kept = 0;
  let next = 0;
  for (let index = 0; index < slots.length; index++) {
    if (next < removed.length && slots[index] === removed[next]) next++;
    else into[kept++] = slots[index]!;
  }
  return into.subarray(0, kept);
}

export function ranksBetween(from: number, to: number, stride: number): number[] {
  const length = Math.max(0, Math.ceil((to - from) / stride));
  return Array.from({ length }, (_, index) => from + index * stride);
}

/** Those of some held slots that still have a visible row. It returns a new array. */
export function stillVisible(rows: Rows, held: Uint32Array): Uint32Array {
  const isVisible = new Uint8Array(rows.slotCount);
  const visible = rows.select();
  for (let index = 0; index < visible.length; index++) isVisible[visible[index]!] = 1;
  return held.filter((slot) => isVisible[slot] === 1);
}
