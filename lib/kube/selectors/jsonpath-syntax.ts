import { ParseError } from '@/lib/kube/parse-error';

export const COMPARISONS = ['==', '!=', '<', '<=', '>', '>='] as const;

export type Comparison = (typeof COMPARISONS)[number];

export type Step =
  | { type: 'field'; name: string }
  | { type: 'wildcard' }
  | { type: 'descend' }
  | { type: 'index'; index: number }
  | { type: 'slice'; start?: number; end?: number; stride?: number }
  | { type: 'union'; paths: Step[][] }
  | { type: 'exists'; path: Step[] }
  | { type: 'compare'; left: Step[]; comparison: Comparison; right: Step[] }
  | { type: 'literal'; value: string | number | boolean };

const FIELD = /(?:\\[^]?|[^\\ \t\r\n.,[\]$@{}])*/y;
const FILTER = /\[\?\(((?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[^"')])*)\)\]/y;
const BRACKETS = /\[([^\]]*)\]/y;
const QUOTED = /"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)'/y;
const NUMBER = /[+-]?\d+(?:\.\d*)?/y;
const BOOLEAN = /(?:true|false)\b/y;
const SLICE = /^(-?\d+)?:(-?\d+)?(?::(-?\d+)?)?$/;

const CONTROL_ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t' };

function unquote(text: string): string {
  return text.replace(/\\(?:u([\da-f]{4})|(.))/gi, (_, code: string | undefined, letter: string) =>
    code ? String.fromCharCode(parseInt(code, 16)) : (CONTROL_ESCAPES[letter] ?? letter),
  );
}

function parseFilter(text: string, position: number): Step {
  const match = /^([^!<>=]+)([!<>=]+)(.+)$/.exec(text);
  if (!match) return { type: 'exists', path: parseSteps(text, position) };
  const [, left = '', symbol = '', right = ''] = match;
  const comparison = COMPARISONS.find((known) => known === symbol);
  if (!comparison) throw new ParseError(`"${symbol}" is not a comparison`, position + left.length);
  return {
    type: 'compare',
    left: parseSteps(left, position),
    comparison,
    right: parseSteps(right, position + left.length + symbol.length),
  };
}

function parseSubscript(text: string, position: number): Step[] {
  if (text.includes(',')) {
    const paths = text.split(',').map((part) => parseSubscript(part.trim(), position));
    return [{ type: 'union', paths }];
  }
  if (text === '*') return [{ type: 'slice' }];
  if (/^-?\d*$/.test(text) && text !== '-') return [{ type: 'index', index: Number(text) }];
  // Quotes do not protect a dot: in this dialect ['a.b'] means .a.b, and a key's dot is escaped.
  if (/^'[^']*'$/.test(text)) return parseSteps(`.${text.slice(1, -1)}`, position);
  const slice = SLICE.exec(text);
  if (!slice) throw new ParseError(`"${text}" is not an index, a slice or a 'key'`, position);
  const [start, end, stride] = slice.slice(1).map((part) => (part ? Number(part) : undefined));
  return [{ type: 'slice', start, end, stride }];
}

/** `offset` is where `text` starts in the whole path. */
export function parseSteps(text: string, offset = 0): Step[] {
  const steps: Step[] = [];
  let index = 0;

  const take = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = index;
    const match = pattern.exec(text);
    if (match) index = pattern.lastIndex;
    return match;
  };
  const takeField = (): Step => {
    const name = take(FIELD)?.[0] ?? '';
    return name === '*' ? { type: 'wildcard' } : { type: 'field', name: name.replaceAll('\\', '') };
  };

  while (index < text.length) {
    const position = offset + index;
    let match: RegExpExecArray | null;
    if (take(/[ @$]+/y)) continue;
    if (take(/\.\./y)) {
      if (steps.at(-1)?.type === 'descend') throw new ParseError('".." is repeated', position);
      steps.push({ type: 'descend' });
      if (take(/(?=[\p{L}\p{Nd}_])/uy)) steps.push(takeField());
    } else if (take(/\./y)) {
      steps.push(takeField());
    } else if (text.startsWith('[?(', index)) {
      if (!(match = take(FILTER))) throw new ParseError('A filter must end with ")]"', position);
      steps.push(parseFilter(match[1] ?? '', position + 3));
    } else if ((match = take(BRACKETS))) {
      steps.push(...parseSubscript(match[1] ?? '', position + 1));
    } else if ((match = take(QUOTED))) {
      steps.push({ type: 'literal', value: unquote(match[1] ?? match[2] ?? '') });
    } else if ((match = take(NUMBER))) {
      steps.push({ type: 'literal', value: Number(match[0]) });
    } else if ((match = take(BOOLEAN))) {
      steps.push({ type: 'literal', value: match[0] === 'true' });
    } else {
      const character = text.charAt(index);
      const problem = `["'`.includes(character) ? 'is never closed' : 'cannot stand here';
      throw new ParseError(`${JSON.stringify(character)} ${problem}`, position);
    }
  }
  return steps;
}
