import type { Glob } from '@/lib/kube/glob';

export type ByteMatcher = (bytes: Uint8Array, start: number, end: number) => boolean;

const FOLDED = Uint8Array.from({ length: 256 }, (_, byte) =>
  byte >= 0x41 && byte <= 0x5a ? byte | 0x20 : byte,
);

/**
 * Matches folded globs against UTF-8 where it lies, since making a string of each of a million
 * names would take longer than the whole query may. Undefined unless the globs are ASCII.
 */
export function byteMatcher(globs: readonly Glob[]): ByteMatcher | undefined {
  if (!areAscii(globs)) return undefined;
  const matchers = globs.map(matcherOf);
  if (matchers.length === 1) return matchers[0];
  return (bytes, start, end) => matchers.some((matcher) => matcher(bytes, start, end));
}

export function areAscii(globs: readonly Glob[]): boolean {
  return !globs.flat().some((piece) => /[^\0-\x7f]/.test(piece));
}

/** Whether text made only of the alphabet's bytes could match this folded ASCII glob. */
export function canBeSpelt(glob: Glob, alphabet: Uint8Array): boolean {
  return [...glob.join('')].every(
    (letter) => alphabet[letter.charCodeAt(0)] || alphabet[letter.toUpperCase().charCodeAt(0)],
  );
}

function matcherOf(glob: Glob): ByteMatcher {
  const pieces = glob.map((piece) => new TextEncoder().encode(piece));
  const first = pieces[0]!;
  const last = pieces.at(-1)!;
  if (pieces.length === 1) {
    return (bytes, start, end) => end - start === first.length && isAt(first, bytes, start);
  }
  const middle = pieces.slice(1, -1).filter((piece) => piece.length > 0);
  const jumps = middle.map(jumpsOf);
  return (bytes, start, end) => {
    const limit = end - last.length;
    let at = start + first.length;
    if (at > limit || !isAt(first, bytes, start) || !isAt(last, bytes, limit)) return false;
    for (let index = 0; index < middle.length && at >= 0; index++) {
      at = endOfFirst(middle[index]!, jumps[index]!, bytes, at, limit);
    }
    return at >= 0;
  };
}

function isAt(piece: Uint8Array, bytes: Uint8Array, at: number): boolean {
  for (let index = 0; index < piece.length; index++) {
    if (FOLDED[bytes[at + index]!] !== piece[index]) return false;
  }
  return true;
}

/** Horspool's table: how far the piece may move on, given the byte under its last place. */
function jumpsOf(piece: Uint8Array): Uint16Array {
  const jumps = new Uint16Array(256).fill(piece.length);
  for (let index = 0; index < piece.length - 1; index++) {
    jumps[piece[index]!] = piece.length - 1 - index;
  }
  return jumps;
}

function endOfFirst(
  piece: Uint8Array,
  jumps: Uint16Array,
  bytes: Uint8Array,
  from: number,
  limit: number,
): number {
  const lastPlace = piece.length - 1;
  for (let at = from + lastPlace; at < limit;) {
    const byte = FOLDED[bytes[at]!]!;
    if (byte === piece[lastPlace] && isAt(piece, bytes, at - lastPlace)) return at + 1;
    at += jumps[byte]!;
  }
  return -1;
}
