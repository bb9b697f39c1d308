import type { Body } from '@/lib/storage/bodies/block';
import type { KindStore } from '@/lib/storage/kind-store';

/** About what a thread gets through in one turn. */
export const MOST_ROWS = 512;

/** Of compressed blocks, which are copied to the thread. */
const MOST_BYTES = 2 * 1024 * 1024;

/** Rows on their way to a script. */
export interface Portion {
  slots: number[];
  bodies: Body[];
}

/** Up to so many rows that pass the test, from a slot onwards. */
export function takePortion(
  { table, bodies }: KindStore,
  from: number,
  most: number,
  isWanted: (slot: number) => boolean,
): Portion {
  const portion: Portion = { slots: [], bodies: [] };
  let bytes = 0;
  for (let slot = from; slot < table.capacity; slot++) {
    if (!isWanted(slot)) continue;
    const body = bodies.get(slot);
    if (body.block !== portion.bodies.at(-1)?.block) bytes += body.block.bytes.length;
    portion.bodies.push(body);
    if (portion.slots.push(slot) >= most || bytes > MOST_BYTES) break;
  }
  return portion;
}

/** A slow script gets through few rows in a turn, and the rest would be sent for nothing. */
export function nextPortionSize(done: number): number {
  return Math.min(MOST_ROWS, 2 * done + 8);
}

/** Whether the row still holds the very bytes that were judged. */
export function isUnchanged({ bodies }: KindStore, slot: number, judged: Body): boolean {
  const { block, place } = bodies.get(slot);
  return block === judged.block && place === judged.place;
}
