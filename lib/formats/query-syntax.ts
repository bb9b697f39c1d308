import { LIMITS } from '@/lib/api/limits';
import { nearMiss } from '@/lib/api/suggest';
import type { Glob } from '@/lib/kube/glob';
import { ParseError } from '@/lib/kube/parse-error';
import { parseLabelSelector, type LabelRequirement } from '@/lib/kube/selectors/label-selector';
import { looksLikeAddress } from '@/lib/kube/values/address';
import { looksLikeImage, spellingsOf, withDefaultTag } from '@/lib/kube/values/image';
import { isPath, pathAt } from './keys';

export type Comparison = '>' | '>=' | '<' | '<=';

/** The keys that every kind has. Its column ids are keys too. */
export const FIXED_KEYS = [
  'cluster',
  'ns',
  'namespace',
  'name',
  'uid',
  'health',
  'age',
  'image',
  'reason',
  'workload',
  'owner',
  'address',
  'label',
  'cluster-label',
  'has',
] as const;

/** The keys whose value is a label selector. */
const SELECTOR_KEYS = ['label', 'cluster-label', 'node-label', 'ns-label'] as const;

export type SelectorKey = (typeof SELECTOR_KEYS)[number];

interface Place {
  /** Where the term stands in the query, its minus sign included. */
  start: number;
  end: number;
  /** Where the text after the key and its operator begins. */
  valueStart: number;
  negated: boolean;
}

type Body =
  | { type: 'name'; values: Glob[] }
  /** `written` is its text without the minus sign, in case it turns out not to be a key. */
  | { type: 'match'; key: string; values: Glob[]; written: string; isUnequal?: true }
  | { type: 'compare'; key: string; operator: Comparison; value: string }
  | { type: 'labels'; key: SelectorKey; requirements: LabelRequirement[] }
  /** `has:KEY`. */
  | { type: 'has'; key: string };

export type Term = Place & Body;
export type TermOf<Type> = Extract<Term, { type: Type }>;

const KEY = /[^\s":<>=!,*]+/y;
const OPERATOR = /:|>=|<=|!=|>|<|=/y;
const WORD = /\S*/y;

/** Quoted, or up to the next space that is not part of `key in (a, b)`. */
const LABEL_SELECTOR = /"([^"]*)"|(?:\s+(?:in|notin)\s*\([^)]*\)?|\([^)]*\)?|[^\s(])*/y;

/** A URL, or an IPv6 address without a first group. Their colons and commas are their own. */
const LITERAL = /([a-z][a-z\d+.-]*:\/\/|::)\S+/iy;

/** Splits `q` into its terms. Which keys exist is for the kind to say. Throws a ParseError. */
export function parseQuery(text: string): Term[] {
  const terms: Term[] = [];
  let position = 0;
  for (;;) {
    while (isSpace(text[position])) position++;
    if (position >= text.length) return terms;
    const term = parseTerm(text, position);
    terms.push(term);
    refuseExcess(terms);
    position = term.end;
  }
}

function refuseExcess(terms: Term[]): void {
  let count = 0;
  let values = 0;
  for (const term of terms) {
    count += term.type === 'name' ? term.values.length : 1;
    values += 'values' in term ? term.values.length : 0;
    values += 'requirements' in term ? term.requirements.length : 0;
  }
  const limit =
    (count > LIMITS.queryTerms && `${LIMITS.queryTerms} terms`) ||
    (values > LIMITS.queryValues && `${LIMITS.queryValues} values`);
  if (limit) throw new ParseError(`The query is over the limit of ${limit}.`, terms.at(-1)!.start);
}

/**
 * Whether a term whose key is none of these is plainly an image or an address, and so not a
 * mistake.
 */
export function isImageOrAddress(
  { key, written }: Extract<Term, { type: 'match' }>,
  keys: string[],
): boolean {
  return looksLikeAddress(written) || (looksLikeImage(written) && !nearMiss(key, keys));
}

/** A value written so that `parseQuery` reads exactly it back. */
export function quoteValue(value: string): string {
  return /^[^\s",*\\]+$/.test(value) ? value : `"${value.replace(/["*\\]/g, '\\$&')}"`;
}

/** The term that selects the objects with this value of a key, or with null those without any. */
export function termFor(key: string, value: string | null): string {
  if (value === null) return `-has:${key}`;
  if (SELECTOR_KEYS.some((one) => key.startsWith(`${one}:`))) return `${key}=${value}`;
  if (key !== 'image') return `${key}:${quoteValue(value)}`;
  // Without its registry or its tag, an image would stand for all of them.
  return `image:${quoteValue(spellingsOf(withDefaultTag(value)).at(-1)!)}`;
}

function parseTerm(text: string, start: number): Term {
  const negated = text[start] === '-';
  const bodyStart = negated ? start + 1 : start;
  const literal = matchAt(LITERAL, text, bodyStart);
  if (literal) {
    const end = bodyStart + literal.length;
    return { type: 'name', values: [[literal]], start, end, valueStart: bodyStart, negated };
  }
  const written = closedPathAt(text, bodyStart) ?? matchAt(KEY, text, bodyStart);
  const operator = written && matchAt(OPERATOR, text, bodyStart + written.length);
  if (!written || !operator) {
    if (/[:<>=]/.test(text[bodyStart] ?? '')) {
      throw new ParseError(`Expected a key before "${text[bodyStart]}".`, bodyStart);
    }
    const rest = parseValues(text, bodyStart, negated ? '"-"' : '","');
    return { type: 'name', start, valueStart: bodyStart, negated, ...rest };
  }

  const key = isPath(written) ? written : written.toLowerCase();
  const matched = written + operator;
  const valueStart = bodyStart + matched.length;
  const place = { start, valueStart, negated };
  const selectorKey = SELECTOR_KEYS.find((one) => one === key);
  if (selectorKey) {
    if (operator !== ':') {
      throw new ParseError(`Write "${key}:" and then a selector, as in ${key}:app=web.`, bodyStart);
    }
    return { type: 'labels', key: selectorKey, ...place, ...parseLabels(text, valueStart) };
  }
  if (key === 'has' && operator === ':') {
    const asked = closedPathAt(text, valueStart) ?? matchAt(WORD, text, valueStart);
    if (!asked) throw new ParseError('Expected a key, as in has:.spec.nodeName.', valueStart);
    const end = valueStart + asked.length;
    if (end < text.length && !isSpace(text[end])) {
      throw new ParseError('"has:" takes one key, and no value.', end);
    }
    return { type: 'has', key: asked, ...place, end };
  }

  const { values, end } = parseValues(text, valueStart, `"${matched}"`);
  if (operator === '>' || operator === '>=' || operator === '<' || operator === '<=') {
    const value = values.map((glob) => glob.join('*')).join(',');
    return { type: 'compare', key, operator, value, end, ...place };
  }
  const isUnequal = operator === '!=';
  const body = written + (isUnequal ? '=' : operator) + text.slice(valueStart, end);
  return {
    type: 'match',
    key,
    values,
    written: body,
    ...(isUnequal && { isUnequal }),
    end,
    ...place,
    negated: negated !== isUnequal,
  };
}

function matchAt(pattern: RegExp, text: string, position: number): string | undefined {
  pattern.lastIndex = position;
  return pattern.exec(text)?.[0];
}

function closedPathAt(text: string, position: number): string | undefined {
  const path = pathAt(text, position);
  const end = position + (path?.length ?? 0);
  if (path && text[end] === '[') throw new ParseError('This bracket is never closed.', end);
  return path;
}

function parseLabels(
  text: string,
  start: number,
): { requirements: LabelRequirement[]; end: number } {
  LABEL_SELECTOR.lastIndex = start;
  const [matched = '', quoted] = LABEL_SELECTOR.exec(text) ?? [];
  const selector = quoted ?? matched;
  if (selector.trim() === '') throw new ParseError('Expected a selector, such as app=web.', start);
  try {
    return { requirements: parseLabelSelector(selector), end: start + matched.length };
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    throw new ParseError(error.message, error.position + start + (quoted === undefined ? 0 : 1));
  }
}

/** Values separated by commas. Quotes protect spaces and commas; a backslash protects anything. */
function parseValues(text: string, start: number, after: string): { values: Glob[]; end: number } {
  const values: Glob[] = [];
  let position = start;
  for (;;) {
    const { glob, end } = parseValue(text, position);
    if (end === position) {
      throw new ParseError(`Expected a value after ${position === start ? after : '","'}.`, end);
    }
    values.push(glob);
    if (text[end] !== ',') return { values, end };
    position = end + 1;
  }
}

function parseValue(text: string, start: number): { glob: Glob; end: number } {
  const pieces: string[] = [];
  let piece = '';
  let openQuote = -1;
  let position = start;
  for (; position < text.length; position++) {
    const character = text[position];
    if (openQuote < 0 && (character === ',' || isSpace(character))) break;
    if (character === '"') {
      openQuote = openQuote < 0 ? position : -1;
    } else if (character === '*') {
      pieces.push(piece);
      piece = '';
    } else {
      if (character === '\\' && position + 1 < text.length) position++;
      piece += text[position];
    }
  }
  if (openQuote >= 0) throw new ParseError('This quote is never closed.', openQuote);
  return { glob: [...pieces, piece], end: position };
}

function isSpace(character: string | undefined): boolean {
  return character !== undefined && /\s/.test(character);
}
