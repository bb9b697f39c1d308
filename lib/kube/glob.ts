/** The literal pieces between a pattern's wildcards: `a*b*` is `['a', 'b', '']`. */
export type Glob = readonly string[];

export function parseGlob(pattern: string): Glob {
  return pattern.split('*');
}

/** Matches each piece at its leftmost position, so no pattern can make it backtrack. */
export function matchesGlob(glob: Glob, text: string): boolean {
  const first = glob[0] ?? '';
  if (glob.length === 1) return text === first;
  if (!text.startsWith(first)) return false;
  let position = first.length;
  for (let index = 1; index < glob.length - 1; index++) {
    const piece = glob[index] ?? '';
    const found = text.indexOf(piece, position);
    if (found < 0) return false;
    position = found + piece.length;
  }
  const last = glob.at(-1) ?? '';
  return text.length - last.length >= position && text.endsWith(last);
}

const LOWERS_TO_ASCII = /[\u0130\u212a]/;

/**
 * Lower case, in which no other letter turns into an ASCII one. An ASCII pattern therefore
 * matches the folded text exactly when it matches the text's bytes with A to Z folded.
 */
export function foldCase(text: string): string {
  if (!LOWERS_TO_ASCII.test(text)) return text.toLowerCase();
  return text.replace(/[^\u0130\u212a]+/g, (run) => run.toLowerCase());
}
