import type { Glob } from '@/lib/kube/glob';
import { SIGNATURE_WORDS, signText } from '@/lib/storage/columns/signatures';
import type { TextColumn } from '@/lib/storage/columns/text-column';

/*
 * Each function here drops values that cannot contain all pieces of any of some folded
 * ASCII globs. Some others stay, so the real test must follow. The result is as that of `scan`.
 */

/** `places` are the slots or codes by which the signatures are indexed. */
export function bySignature(
  signatures: Int32Array,
  globs: readonly Glob[],
  places: Uint32Array,
  into: Uint32Array,
): Uint32Array {
  // Of alternatives, only the bits that all of them have are certain.
  const wanted = globs
    .map(signatureOf)
    .reduce((a, b) => a.map((word, at) => word & b[at]!), new Int32Array(SIGNATURE_WORDS).fill(-1));
  const [first = 0, second = 0, third = 0, fourth = 0] = wanted;
  let kept = 0;
  for (let index = 0; index < places.length; index++) {
    const place = places[index]!;
    const at = place * SIGNATURE_WORDS;
    const missing =
      (first & ~signatures[at]!) |
      (second & ~signatures[at + 1]!) |
      (third & ~signatures[at + 2]!) |
      (fourth & ~signatures[at + 3]!);
    into[kept] = place;
    kept += +(missing === 0);
  }
  return into.subarray(0, kept);
}

function signatureOf(glob: Glob): Int32Array<ArrayBuffer> {
  const ofPiece = new Int32Array(SIGNATURE_WORDS);
  return glob.reduce((signature, piece) => {
    signText(piece, ofPiece, 0);
    return signature.map((word, at) => word | ofPiece[at]!);
  }, new Int32Array(SIGNATURE_WORDS));
}

/** A shorter piece is found so often that one native search for each find gains nothing. */
const SHORTEST_SOUGHT = 3;
const GRAIN_BITS = 6;

/** Searches all of a column's bytes at once, natively, which pays if a good share of its rows is to be tested. */
export function bySearch(
  { arena, alphabet }: TextColumn,
  globs: readonly Glob[],
  slots: Uint32Array,
  into: Uint32Array,
): Uint32Array {
  const { starts, lengths } = arena;
  const pieces = globs.map((glob) => glob.reduce((a, b) => (b.length > a.length ? b : a)));
  // The search is for bytes, so it would miss a capital.
  const isFindable = (piece: string): boolean =>
    piece.length >= SHORTEST_SOUGHT &&
    ![...piece.replace(/[^a-z]/g, '').toUpperCase()].some(
      (letter) => alphabet[letter.charCodeAt(0)],
    );
  if (slots.length * 4 < starts.length || pieces.length > 2 || !pieces.every(isFindable))
    return slots;
  const bytes = arena.units.subarray(0, arena.used);
  const isFound = new Uint8Array((bytes.length >> GRAIN_BITS) + 1);
  for (const piece of pieces.map((one) => Buffer.from(one))) {
    for (
      let at = bytes.indexOf(piece);
      at >= 0;
      at = bytes.indexOf(piece, ((at >> GRAIN_BITS) + 1) << GRAIN_BITS)
    ) {
      isFound[at >> GRAIN_BITS] = 1;
    }
  }
  let kept = 0;
  for (let index = 0; index < slots.length; index++) {
    const slot = slots[index]!;
    const last = (starts[slot]! + lengths[slot]!) >> GRAIN_BITS;
    let mayMatch = 0;
    for (let grain = starts[slot]! >> GRAIN_BITS; grain <= last; grain++)
      mayMatch |= isFound[grain]!;
    into[kept] = slot;
    kept += mayMatch;
  }
  return into.subarray(0, kept);
}
