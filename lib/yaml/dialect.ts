import { Lexer, type ScalarTag, type Tags } from 'yaml';

/** Where the YAML of Go's Kubernetes tools departs from the specification and from our library. */

function tag(name: string, test: RegExp, resolve: (text: string) => unknown): ScalarTag {
  return { tag: `tag:yaml.org,2002:${name}`, default: true, test, resolve };
}

function integerOf(text: string): number {
  const digits = text.replace(/^[-+]|_/g, '').replace(/^0(?=[0-7]+$)/, '0o');
  return text.startsWith('-') ? 0 - Number(digits) : Number(digits);
}

/**
 * YAML 1.1's booleans and octal numbers, without its dates and its base 60. Infinity and NaN stay
 * text, since JSON has neither.
 */
export const KUBECTL_SCALARS: Tags = [
  'null',
  tag('bool', /^(?:[Yy]|[Yy]es|YES|[Tt]rue|TRUE|[Oo]n|ON)$/, () => true),
  tag('bool', /^(?:[Nn]|[Nn]o|NO|[Ff]alse|FALSE|[Oo]ff|OFF)$/, () => false),
  tag('int', /^[-+]?(?:0b[01][01_]*|0o[0-7][0-7_]*|0x[\da-f][\da-f_]*|\d[\d_]*)$/i, integerOf),
  tag('float', /^[-+]?(?:\.\d+|\d[\d_]*(?:\.[\d_]*)?)(?:e[-+]?\d+)?$/i, (text) => {
    const value = Number(text.replaceAll('_', ''));
    // A commit hash such as 12e4567 overflows, and Go then takes it for text.
    return Number.isFinite(value) ? value : text;
  }),
];

/** Comes before the other tags, and reads the decimal integers that a double might round. */
export const EXACT_INTEGERS = tag('int', /^-?[1-9]\d{15,}$/, (text) =>
  Number.isSafeInteger(Number(text)) ? Number(text) : BigInt(text),
);

/** The private parts of the pinned library's lexer that are used here. A test notices a change. */
interface LexerParts {
  buffer: string;
  pos: number;
  indentNext: number;
  parseQuotedScalar(): Generator<string, unknown>;
}

const END_OF_LINE = /[ \t]*(?:[#\r\n]|$)/y;

/**
 * A lexer for which the further lines of a quoted string need no indentation, as in Go. That holds
 * only if the closing quote ends its line, so a forgotten quote is still reported where it is.
 */
export function lenientLexer(): Lexer {
  const lexer = new Lexer();
  const parts = lexer as unknown as LexerParts;
  const parseStrictly = parts.parseQuotedScalar.bind(parts);
  parts.parseQuotedScalar = function* () {
    const { buffer, pos, indentNext } = parts;
    if (closesAtEndOfLine(buffer, pos)) parts.indentNext = 0;
    const next = yield* parseStrictly();
    parts.indentNext = indentNext;
    return next;
  };
  return lexer;
}

function closesAtEndOfLine(text: string, opening: number): boolean {
  const quote = text[opening];
  for (let at = opening + 1; at < text.length; at++) {
    const isEscape = quote === '"' ? text[at] === '\\' : text.startsWith("''", at);
    if (isEscape) at++;
    else if (text[at] === quote) {
      END_OF_LINE.lastIndex = at + 1;
      return END_OF_LINE.test(text);
    }
  }
  return false;
}
