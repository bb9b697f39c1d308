import type { Glob } from '@/lib/kube/glob';
import { sign, SIGNATURE_WORDS, type NameColumn } from '@/lib/storage/columns/name-column';

/** Drops, in place, slots whose names cannot match any of these ASCII globs. Some others stay. */
export function possibleMatches(
  { signatures }: NameColumn,
  globs: readonly Glob[],
  slots: Uint32Array,
): Uint32Array {
  // Of alternatives, only the bits that all of them have are certain.
  const wanted = globs
    .map(signatureOf)
    .reduce((a, b) => a.map((word, at) => word & b[at]!), new Int32Array(SIGNATURE_WORDS).fill(-1));
  const [first = 0, second = 0, third = 0, fourth = 0] = wanted;
  let kept = 0;
  for (let index = 0; index < slots.length; index++) {
    const slot = slots[index]!;
    const at = slot * SIGNATURE_WORDS;
    const missing =
      (first & ~signatures[at]!) |
      (second & ~signatures[at + 1]!) |
      (third & ~signatures[at + 2]!) |
      (fourth & ~signatures[at + 3]!);
    slots[kept] = slot;
    kept += +(missing === 0);
  }
  return slots.subarray(0, kept);
}

function signatureOf(glob: Glob): Int32Array<ArrayBuffer> {
  const signature = new Int32Array(SIGNATURE_WORDS);
  for (const piece of glob) sign(new TextEncoder().encode(piece), 0, piece.length, signature, 0);
  return signature;
}
