import { didYouMean, nearMiss } from '@/lib/api/suggest';
import { HEALTH_STATUSES } from '@/lib/api/window';
import { isPath } from '@/lib/formats/keys';
import { FIXED_KEYS, isImageOrAddress, type Term, type TermOf } from '@/lib/formats/query-syntax';
import { CRASH_LOOP, OOM_KILLED } from '@/lib/kinds/health';
import { parseGlob, type Glob } from '@/lib/kube/glob';
import { ParseError } from '@/lib/kube/parse-error';
import { matchesLabelValue } from '@/lib/kube/selectors/label-selector';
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
import { type Keys, LACKS_DOT } from '@/lib/query/keys';
import { followsClock, type ViewColumn } from '@/lib/query/view-column';
import { comparison } from './comparison';
import { labelFilter } from './selectors';
import { hasValue, matchTest, valueTest } from './values';
import {
  addressGlobs,
  addressTest,
  digestTests,
  imageTest,
  typedImageTests,
  wordTest,
} from './words';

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

/** Turns the terms of `q` that are about rows into a filter. Throws a ParseError. */
export function termFilter(term: Term, keys: Keys, expiry: Expiry): Filter {
  const views = viewsOf(term, keys);
  // A duration that is still running is another in a second.
  if (views.some(followsClock)) expiry.note(expiry.now + 1000);
  const filter = not(positiveFilter(term, views, keys, expiry), term.negated);
  const source = views[0]?.source;
  return source ? { type: 'all', filters: [source.known, filter] } : filter;
}

/** The columns that a term tests: one for each requirement of a join, and none if the kind lacks its key. */
export function viewsOf(term: Term, keys: Keys): ViewColumn[] {
  if (term.type === 'name' || (term.type === 'labels' && term.key === 'label')) return [];
  if (term.type === 'match' && meansLabel(term) && !usualKeysOf(keys).includes(term.key)) return [];
  const named =
    term.type === 'labels' ? term.requirements.map(({ key }) => `${term.key}:${key}`) : [term.key];
  try {
    return named.flatMap((key) => keys.find(key) ?? []);
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    throw new ParseError(error.message, keyStartOf(term) + error.position);
  }
}

function keyStartOf(term: Term): number {
  return term.type === 'has' ? term.valueStart : term.start + Number(term.negated);
}

/**
 * A column's id may be an image's name too, as in `node:22`. A key that every kind has is never
 * taken for an image.
 */
export function imageTestsOf(term: Term): FieldTest[] {
  if (term.type !== 'match' || FIELD_OF_KEY.has(term.key) || isPath(term.key)) return [];
  return /^[\w.-]+:[\w.*@:-]+$/.test(term.written) ? typedImageTests(parseGlob(term.written)) : [];
}

export function unknownKeyError(
  term: TermOf<'match' | 'compare' | 'has'>,
  keys: string[],
): ParseError {
  if (term.type === 'match' && LACKS_DOT.test(term.key))
    return new ParseError(
      `A field path begins with a dot, as in .${term.written}`,
      keyStartOf(term),
    );
  const advice =
    'For a field write its path, as in .spec.hostNetwork:true, for a label label:KEY=VALUE, for an image image:NAME:TAG, and put a name with a colon in quotes.';
  const message = `Unknown key "${term.key}".${didYouMean(term.key, keys)} ${advice}`;
  return new ParseError(message, keyStartOf(term));
}

function positiveFilter(term: Term, views: ViewColumn[], keys: Keys, expiry: Expiry): Filter {
  if (term.type === 'name') return wordTest(term.values, keys.own);
  if (term.type === 'labels') {
    const filters = term.requirements.map((requirement, index) =>
      term.key === 'label'
        ? labelFilter(requirement)
        : valueTest(views[index]!, (value) =>
            matchesLabelValue(requirement, (value as string | null) ?? undefined),
          ),
    );
    return { type: 'all', filters };
  }
  const [view] = views;
  if (!view) return keylessFilter(term, keys);
  if (term.type === 'has') return hasValue(view);
  if (term.type === 'compare') return valueTest(view, comparison(term, view, expiry));

  // A column goes before `image`, `uid` and `reason`: it is what the user sees.
  const isOwn = keys.own.includes(view);
  if (!isOwn && FIELD_OF_KEY.has(term.key)) return fixedKeyFilter(term, keys.own);
  const match = matchTest(view, term);
  if (term.key === 'image') return anyOf([match, imageTest(view.field.id, term.values)]);
  return anyOf([match, ...(isOwn ? imageTestsOf(term) : [])]);
}

function isLikeLabel({ key, written }: TermOf<'match'>): boolean {
  return written[key.length] === '=' && !isPath(key);
}

/** `zone=a` is a label, unless its key is one of `usualKeysOf`. The node's zone is `zone:a`. */
export function meansLabel(term: TermOf<'match'>): boolean {
  return isLikeLabel(term) && !term.isUnequal;
}

/** The keys of every kind, and the columns of kubectl. */
export function usualKeysOf({ own }: Keys): string[] {
  return [...FIXED_KEYS, ...own.map(({ column }) => column.id)];
}

/** For an image, an address or a label that only looks like a key and its value. */
function keylessFilter(term: TermOf<'match' | 'compare' | 'has'>, keys: Keys): Filter {
  const { names, own } = keys;
  // `status.example.com:443` is an address, but `spec.replicas:3` is none.
  if (term.type !== 'match' || /^(spec|metadata)\.\w+$/.test(term.key))
    throw unknownKeyError(term, names);
  // What is merely close to a key that rows do not have from the start, as `user` is to `uses`, is no typo.
  const usual = usualKeysOf(keys);
  const isLabel = isLikeLabel(term) && !nearMiss(term.key, usual);
  if (!isLabel && !isImageOrAddress(term, usual)) throw unknownKeyError(term, names);
  return wordTest([parseGlob(term.written)], own);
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
  const status = columns.find(({ column }) => column.id === 'status')?.field.id;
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
