import { ParseError } from '@/lib/kube/parse-error';

/** `=` and `==` are read as `in`, and `!=` as `notin`, which mean the same with one value. */
export type LabelRequirement = {
  key: string;
  operator: 'exists' | '!' | 'in' | 'notin' | '>' | '<';
  values: string[];
};

const MAX_NAME_LENGTH = 63;
const MAX_PREFIX_LENGTH = 253;
const NAME = /^[A-Za-z0-9]([-\w.]*[A-Za-z0-9])?$/;
const PREFIX_PART = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/;

function nameProblem(name: string): string | null {
  if (name.length > MAX_NAME_LENGTH) return `is longer than ${MAX_NAME_LENGTH} characters`;
  if (NAME.test(name)) return null;
  return 'may hold only letters, digits, "-", "_" and ".", with a letter or digit at each end';
}

/** A complete message that says why Kubernetes would refuse this label key, or null. */
export function labelKeyProblem(key: string): string | null {
  const parts = key.split('/');
  const subject = `label key "${key}"`;
  if (parts.length > 2) return `The ${subject} has more than one "/"`;
  const name = parts.pop();
  const prefix = parts.pop();
  if (prefix !== undefined) {
    if (prefix.length > MAX_PREFIX_LENGTH) {
      return `The prefix of the ${subject} is longer than ${MAX_PREFIX_LENGTH} characters`;
    }
    if (!prefix.split('.').every((part) => PREFIX_PART.test(part))) {
      return `The prefix of the ${subject} is not a lower-case DNS name`;
    }
  }
  if (!name) return `The ${subject} has no name`;
  const problem = nameProblem(name);
  return problem && `The ${prefix === undefined ? '' : 'name in the '}${subject} ${problem}`;
}

/** A complete message that says why Kubernetes would refuse this label value, or null. */
export function labelValueProblem(value: string): string | null {
  const problem = value === '' ? null : nameProblem(value);
  return problem && `The label value "${value}" ${problem}`;
}

function parseInt64(text: string): bigint | undefined {
  if (!/^[+-]?\d+$/.test(text)) return undefined;
  const value = BigInt(text);
  return BigInt.asIntN(64, value) === value ? value : undefined;
}

interface Token {
  /** Empty at the end of the selector. */
  text: string;
  position: number;
  isWord: boolean;
}

const TOKEN = /!=|==|[=!(),<>]|([^=!(),<> \t\r\n]+)/g;

class Tokens {
  private readonly tokens: Token[];
  private readonly end: Token;
  private index = 0;

  constructor(text: string) {
    this.tokens = Array.from(text.matchAll(TOKEN), (match) => ({
      text: match[0],
      position: match.index,
      isWord: match[1] !== undefined,
    }));
    this.end = { text: '', position: text.length, isWord: false };
  }

  get next(): Token {
    return this.tokens[this.index] ?? this.end;
  }

  get atEnd(): boolean {
    return this.next === this.end;
  }

  get atRequirementEnd(): boolean {
    return this.atEnd || this.next.text === ',';
  }

  skip(text: string): boolean {
    if (this.next.text !== text) return false;
    this.index++;
    return true;
  }

  word(expected: string, problemOf: (word: string) => string | null): string {
    const { text, position, isWord } = this.next;
    if (!isWord) throw this.unexpected(expected);
    const problem = problemOf(text);
    if (problem) throw new ParseError(problem, position);
    this.index++;
    return text;
  }

  unexpected(expected: string): ParseError {
    const found = this.atEnd ? 'the selector ends' : `found "${this.next.text}"`;
    return new ParseError(`Expected ${expected}, but ${found}`, this.next.position);
  }
}

function readValue(tokens: Tokens): string {
  return tokens.atRequirementEnd ? '' : tokens.word('a label value', labelValueProblem);
}

function readBound(tokens: Tokens): string {
  // A bound must be a label value too, which rules out a sign.
  return tokens.word('an integer', (word) =>
    /^\d+$/.test(word) && parseInt64(word) !== undefined
      ? labelValueProblem(word)
      : `"${word}" is not an unsigned integer that fits 63 bits, which ">" and "<" need`,
  );
}

function readSet(tokens: Tokens): string[] {
  if (!tokens.skip('(')) throw tokens.unexpected('"("');
  const values: string[] = [];
  do {
    values.push(tokens.next.isWord ? readValue(tokens) : '');
  } while (tokens.skip(','));
  // The server reads commas in pairs, and wants something other than ")" after a pair.
  const lastCommas = values.length - 1 - Math.max(values.findLastIndex(Boolean), 0);
  if (lastCommas > 0 && lastCommas % 2 === 0) throw tokens.unexpected('a label value after ",,"');
  if (!tokens.skip(')')) throw tokens.unexpected('"," or ")"');
  return [...new Set(values)];
}

function readRequirement(tokens: Tokens): LabelRequirement {
  const negated = tokens.skip('!');
  const key = tokens.word('a label key', labelKeyProblem);
  if (negated) return { key, operator: '!', values: [] };
  if (tokens.atRequirementEnd) return { key, operator: 'exists', values: [] };
  if (tokens.skip('=') || tokens.skip('==')) {
    return { key, operator: 'in', values: [readValue(tokens)] };
  }
  if (tokens.skip('!=')) return { key, operator: 'notin', values: [readValue(tokens)] };
  for (const operator of ['in', 'notin'] as const) {
    if (tokens.skip(operator)) return { key, operator, values: readSet(tokens) };
  }
  for (const operator of ['>', '<'] as const) {
    if (tokens.skip(operator)) return { key, operator, values: [readBound(tokens)] };
  }
  throw tokens.unexpected('one of =, ==, !=, in, notin, > and <');
}

/** Accepts what the API server accepts, and throws a ParseError for the rest. */
export function parseLabelSelector(text: string): LabelRequirement[] {
  const tokens = new Tokens(text);
  const requirements: LabelRequirement[] = [];
  if (tokens.atEnd) return requirements;
  do {
    requirements.push(readRequirement(tokens));
  } while (tokens.skip(','));
  if (!tokens.atEnd) throw tokens.unexpected('"," or the end');
  return requirements;
}

/** `value` is undefined where the object lacks the label. */
export function matchesLabelValue(
  { operator, values }: LabelRequirement,
  value: string | undefined,
): boolean {
  if (value === undefined) return operator === '!' || operator === 'notin';
  switch (operator) {
    case 'exists':
      return true;
    case '!':
      return false;
    case 'in':
      return values.includes(value);
    case 'notin':
      return !values.includes(value);
    default: {
      const actual = parseInt64(value);
      const bound = parseInt64(values[0] ?? '');
      if (actual === undefined || bound === undefined) return false;
      return operator === '>' ? actual > bound : actual < bound;
    }
  }
}

export function matchesLabels(
  requirements: LabelRequirement[],
  labels: Record<string, string>,
): boolean {
  return requirements.every((requirement) => {
    const { key } = requirement;
    return matchesLabelValue(requirement, Object.hasOwn(labels, key) ? labels[key] : undefined);
  });
}
