import { CST, visit, type Document } from 'yaml';

/** In the library, this many quoted characters take as much memory as one token. */
const CHARACTERS_PER_TOKEN = 4;

/**
 * Counts long scalars against the limit of tokens. The library takes memory for each of their
 * lines, and builds a double-quoted scalar a character at a time, which takes 32 times its size. A
 * scalar that is also a JSON string is therefore parsed here, and the library sees a blank of the
 * same length.
 */
export class ScalarReader {
  /** The number of tokens that the lexemes so far count as. */
  tokens = 0;
  private readonly byOffset = new Map<number, string>();
  private isBare = false;
  /** A tag would be applied to the blank. */
  private hasTags = false;

  /** What the parser is to be given for the lexeme at this offset. */
  standIn(lexeme: string, offset: number): string {
    const type = this.isBare ? 'scalar' : CST.tokenType(lexeme);
    this.isBare = lexeme === CST.SCALAR;
    this.hasTags ||= type === 'tag';
    this.tokens += linesOf(lexeme);
    if (type !== 'double-quoted-scalar') return lexeme;
    const value = this.hasTags ? undefined : jsonString(lexeme);
    if (value === undefined) {
      this.tokens += lexeme.length / CHARACTERS_PER_TOKEN;
      return lexeme;
    }
    this.byOffset.set(offset, value);
    return `'${' '.repeat(lexeme.length - 2)}'`;
  }

  /** Replaces the blanks in the document with their values. */
  restore(document: Document): void {
    if (this.byOffset.size === 0) return;
    visit(document, {
      Scalar: (_, node) => {
        if (node.type !== 'QUOTE_SINGLE') return;
        node.value = this.byOffset.get(node.range![0]) ?? node.value;
      },
    });
  }
}

function linesOf(lexeme: string): number {
  let lines = 1;
  for (let at = lexeme.indexOf('\n', 2); at >= 0; at = lexeme.indexOf('\n', at + 1)) lines++;
  return lines;
}

function jsonString(lexeme: string): string | undefined {
  try {
    return JSON.parse(lexeme) as string;
  } catch {
    return undefined;
  }
}
