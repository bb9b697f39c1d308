import { didYouMean, nearMiss } from '@/lib/api/suggest';
import { HEALTH_STATUSES, type Cell } from '@/lib/api/window';
import {
  FIXED_KEYS,
  isImageOrAddress,
  type Comparison,
  type Term,
} from '@/lib/formats/query-syntax';
import { CRASH_LOOP, OOM_KILLED } from '@/lib/kinds/health';
import { parseGlob, type Glob } from '@/lib/kube/glob';
import { ParseError } from '@/lib/kube/parse-error';
import { parseDuration } from '@/lib/kube/values/duration';
import { parseQuantity } from '@/lib/kube/values/quantity';
import { type Expiry } from '@/lib/query/expiry';
import {
  anyOf,
  globTest,
  not,
  oneOf,
  testOf,
  type FieldTest,
  type Filter,
} from '@/lib/query/filter';
import { cellOf, type ViewColumn } from '@/lib/query/view-column';
import { labelFilter } from './selectors';
import {
  addressGlobs,
  addressTest,
  digestTests,
  imageTest,
  typedImageTests,
  wordTest,
} from './words';

type TermOf<Type> = Extract<Term, { type: Type }>;

/** The table's field for each key that is not a column. */
export const FIELD_OF_KEY = new Map([
  ['cluster', 'cluster'],
  ['ns', 'namespace'],
  ['namespace', 'namespace'],
  ['name', 'name'],
  ['uid', 'uid'],
  ['health', 'health'],
  ['image', 'images'],
  ['reason', 'healthMessage'],
  ['owner', 'owner'],
  ['workload', 'workload'],
  ['address', 'addresses'],
]);

const NO_HEALTH = 'none';

const DEADLINE = /expir|not-?after|until|valid-?to|deadline|renewal|(^|-)(next|due)/;

const COMPARE: Record<Comparison, (left: number, right: number) => boolean> = {
  '>': (left, right) => left > right,
  '>=': (left, right) => left >= right,
  '<': (left, right) => left < right,
  '<=': (left, right) => left <= right,
};

/** Turns the terms of `q` that are about rows into a filter. Throws a ParseError. */
export function termFilter(term: Term, columns: ViewColumn[], expiry: Expiry): Filter {
  const column = 'key' in term ? columnOfKey(term.key, columns) : undefined;
  // A duration that is still running is another in a second.
  if (column?.field.present) expiry.note(expiry.now + 1000);
  return not(positiveFilter(term, columns, expiry), term.negated);
}

/** A column of this name goes before `image`, `uid` and `ns`: it is what the user sees. */
export function columnOfKey(key: string, columns: ViewColumn[]): ViewColumn | undefined {
  return columns.find(({ column }) => column.id === key);
}

/** Whether a kind with these columns has the key. */
export function hasKey(key: string, columns: ViewColumn[]): boolean {
  return FIELD_OF_KEY.has(key) || columnOfKey(key, columns) !== undefined;
}

/**
 * A column's id may be an image's name too, as in `node:22`. A key that every kind has is never
 * taken for an image.
 */
export function imageTestsOf(term: Term): FieldTest[] {
  if (term.type !== 'match' || FIELD_OF_KEY.has(term.key)) return [];
  return /^[\w.-]+:[\w.*@:-]+$/.test(term.written) ? typedImageTests(parseGlob(term.written)) : [];
}

export function unknownKeyError(term: TermOf<'match' | 'compare'>, keys: string[]): ParseError {
  const advice =
    'For a label write label:KEY=VALUE, for an image image:NAME:TAG, and put a name with a colon in quotes.';
  const message = `Unknown key "${term.key}".${didYouMean(term.key, keys)} ${advice}`;
  return new ParseError(message, term.start + Number(term.negated));
}

function positiveFilter(term: Term, columns: ViewColumn[], expiry: Expiry): Filter {
  if (term.type === 'labels') return { type: 'all', filters: term.requirements.map(labelFilter) };
  if (term.type === 'has') throw new ParseError('Unknown key "has".', term.start);
  if (term.type === 'name') return wordTest(term.values, columns);
  if (!hasKey(term.key, columns)) return keylessFilter(term, columns);

  const column = columnOfKey(term.key, columns);
  if (term.type === 'compare') return comparison(term, column, expiry);
  if (!column) return fixedKeyFilter(term, columns);

  const match = globTest(column.field.id, term.values);
  const { present = (stored: Cell): Cell => cellOf(column, stored) } = column.field;
  const isStoredAsShown = column.column.type !== 'time' && !column.field.present;
  return anyOf([
    isStoredAsShown ? match : testOf(match.field, (stored) => match.test(present(stored))),
    ...(term.key === 'image' ? [imageTest(match.field, term.values)] : imageTestsOf(term)),
  ]);
}

/** For an image, an address or a label that only looks like a key and its value. */
function keylessFilter(term: TermOf<'match' | 'compare'>, columns: ViewColumn[]): Filter {
  const keys = [...FIXED_KEYS, ...columns.map((one) => one.column.id)];
  if (term.type === 'compare') throw unknownKeyError(term, keys);
  const isLabel = term.written[term.key.length] === '=' && !nearMiss(term.key, keys);
  if (!isLabel && !isImageOrAddress(term, keys)) throw unknownKeyError(term, keys);
  return wordTest([parseGlob(term.written)], columns);
}

function fixedKeyFilter(term: TermOf<'match'>, columns: ViewColumn[]): Filter {
  const field = FIELD_OF_KEY.get(term.key)!;
  switch (field) {
    case 'health':
      return healthTest(term);
    case 'healthMessage':
      return reasonTest(term.values, columns);
    case 'addresses':
      return addressTest(addressGlobs(term.values));
    case 'images':
      return anyOf([imageTest(field, term.values), ...digestTests(term.values, 4)]);
    default:
      return globTest(field, term.values);
  }
}

/** A pod that backs off after an OOM kill has two reasons, of which its health holds one. */
function reasonTest(globs: Glob[], columns: ViewColumn[]): Filter {
  const reason = globTest('healthMessage', globs);
  const status = columnOfKey('status', columns)?.field.id;
  if (!status || !reason.test(CRASH_LOOP) || reason.test(OOM_KILLED)) return reason;
  const filters = [oneOf('healthMessage', [OOM_KILLED]), globTest(status, [['', CRASH_LOOP]])];
  return anyOf([reason, { type: 'all', filters }]);
}

function healthTest({ values, valueStart }: TermOf<'match'>): Filter {
  const statuses = [...HEALTH_STATUSES.map((status) => status.toLowerCase()), NO_HEALTH];
  for (const glob of values) {
    if (statuses.some(globTest('health', [glob]).test)) continue;
    const typed = glob.join('*').toLowerCase();
    const choices = ` It is one of ${statuses.join(', ')}. For all but the healthy, write -health:healthy.`;
    throw new ParseError(
      `No health is called "${typed}".${didYouMean(typed, statuses) || choices}`,
      valueStart,
    );
  }
  const { test } = globTest('health', values);
  return testOf('health', (status) => test(status ?? NO_HEALTH));
}

function comparison(term: TermOf<'compare'>, view: ViewColumn | undefined, expiry: Expiry): Filter {
  const { now } = expiry;
  const { key, value, valueStart, operator } = term;
  if (!view?.measure) {
    throw new ParseError(
      `"${key}" is text, so write ${key}:${value}.`,
      valueStart - operator.length,
    );
  }
  const { column, field, measure } = view;
  const duration = parseDuration(value.toLowerCase());
  const date = parseDate(value);
  // kubectl cannot print a future date, so CRDs often declare one as a string.
  const isTime =
    column.type === 'time' || (column.type === 'string' && parseAmount(value) === undefined);
  const isAge = isTime && date === undefined;
  const wantsDuration = isAge || column.type === 'duration';
  const bound = wantsDuration ? duration : isTime ? date : parseAmount(value);
  if (bound === undefined) {
    const wanted =
      wantsDuration && column.type !== 'string'
        ? 'a duration such as 90s, 1h or 2d'
        : 'a number such as 5 or 2Gi';
    throw new ParseError(`"${key}" compares with ${wanted}, not "${value}".`, valueStart);
  }
  const compare = COMPARE[operator];
  const isDeadline = DEADLINE.test(column.id);
  return testOf(field.id, (stored) => {
    const shown = field.present ? field.present(stored) : stored;
    const measured = isTime && typeof shown === 'string' ? parseDate(shown) : measure(shown);
    if (measured === undefined) return false;
    if (!isAge) return compare(measured, bound);
    expiry.note(measured - bound);
    expiry.note(measured + bound);
    // A cell shows how far a time is from now. Of a deadline that has passed, no time is left.
    return compare(isDeadline ? measured - now : Math.abs(now - measured), bound);
  });
}

function parseDate(text: string): number | undefined {
  return /^\d{4}-\d\d-\d\d/.test(text) ? Date.parse(text.toUpperCase()) || undefined : undefined;
}

/** Letter case does not matter where it cannot mislead: `2gi` is `2Gi`, but `2m` stays milli. */
function parseAmount(text: string): number | undefined {
  const upper = text.toUpperCase().replace(/I$/, 'i');
  return parseQuantity(text) ?? parseQuantity(upper) ?? parseQuantity(text.toLowerCase());
}
