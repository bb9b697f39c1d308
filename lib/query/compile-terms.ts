import { FIXED_KEYS, type Comparison, type Term } from '@/lib/api/query-syntax';
import { didYouMean } from '@/lib/api/suggest';
import { HEALTH_STATUSES, type Cell } from '@/lib/api/window';
import { CRASH_LOOP, OOM_KILLED } from '@/lib/kinds/reasons';
import { parseDuration } from '@/lib/kube/duration';
import type { Glob } from '@/lib/kube/glob';
import { ParseError } from '@/lib/kube/parse-error';
import { parseQuantity } from '@/lib/kube/quantity';
import { labelFilter } from './compile-selectors';
import { anyOf, globTest, not, oneOf, type FieldTest, type Filter } from './filter';
import { cellOf, type ViewColumn } from './view-column';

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

const COMPARE: Record<Comparison, (left: number, right: number) => boolean> = {
  '>': (left, right) => left > right,
  '>=': (left, right) => left >= right,
  '<': (left, right) => left < right,
  '<=': (left, right) => left <= right,
};

/** Turns the terms of `q` that are about rows into a filter. Throws a ParseError. */
export function termFilter(term: Term, columns: ViewColumn[], now: number): Filter {
  return not(positiveFilter(term, columns, now), term.negated);
}

/** A column of this name goes before `image`, `uid` and `ns`: it is what the person sees. */
export function columnOfKey(key: string, columns: ViewColumn[]): ViewColumn | undefined {
  return columns.find(({ column }) => column.id === key);
}

function positiveFilter(term: Term, columns: ViewColumn[], now: number): Filter {
  if (term.type === 'labels') return { type: 'all', filters: term.requirements.map(labelFilter) };
  if (term.type === 'name') {
    const anywhere = term.values.map((glob) => ['', ...glob, '']);
    return globTest('name', anywhere);
  }

  const column = columnOfKey(term.key, columns);
  const field = FIELD_OF_KEY.get(term.key);
  if (!column && !field) {
    const keys = [...FIXED_KEYS, ...columns.map((one) => one.column.id)];
    const hint = `${didYouMean(term.key, keys)} For a label write label:KEY=VALUE, and put a name with a colon in quotes.`;
    throw new ParseError(`Unknown key "${term.key}".${hint}`, term.start + Number(term.negated));
  }
  if (term.type === 'compare') return comparison(term, column, now);
  if (!column && field === 'health') return healthTest(term);
  if (!column && field === 'healthMessage') return reasonTest(term.values, columns);
  if (!column)
    return field === 'addresses' ? addressTest(term.values) : globTest(field!, term.values);

  const match = globTest(column.field.id, term.values);
  const { present = (stored: Cell): Cell => cellOf(column, stored) } = column.field;
  const isStoredAsShown = column.column.type !== 'time' && !column.field.present;
  return isStoredAsShown ? match : testOf(match.field, (stored) => match.test(present(stored)));
}

function testOf(field: string, test: FieldTest['test']): FieldTest {
  return { type: 'test', field, test };
}

/** A row's addresses are one text. A search of its bytes leaves few rows to take apart. */
export function addressTest(globs: Glob[]): Filter {
  const roughly = globTest(
    'addresses',
    globs.map((glob) => ['', ...glob, '']),
  );
  const { test } = globTest('addresses', globs);
  const isAny = (spaced: Cell): boolean => `${spaced ?? ''}`.split(' ').slice(1, -1).some(test);
  return { type: 'all', filters: [roughly, testOf('addresses', isAny)] };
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
    throw new ParseError(
      `No health is called "${typed}".${didYouMean(typed, statuses)}`,
      valueStart,
    );
  }
  const { test } = globTest('health', values);
  return testOf('health', (status) => test(status ?? NO_HEALTH));
}

function comparison(term: TermOf<'compare'>, view: ViewColumn | undefined, now: number): Filter {
  const { key, value, valueStart, operator } = term;
  if (!view?.measure) {
    throw new ParseError(
      `"${key}" is text, so write ${key}:${value}.`,
      valueStart - operator.length,
    );
  }
  const { column, field, measure } = view;
  const [duration, date] = [parseDuration(value.toLowerCase()), parseDate(value)];
  const isAge = column.type === 'time' && date === undefined;
  const wantsDuration = isAge || column.type === 'duration';
  const bound = wantsDuration ? duration : column.type === 'time' ? date : parseAmount(value);
  if (bound === undefined) {
    const wanted = wantsDuration ? 'a duration such as 90s, 1h or 2d' : 'a number such as 5 or 2Gi';
    throw new ParseError(`"${key}" compares with ${wanted}, not "${value}".`, valueStart);
  }
  const compare = COMPARE[operator];
  return testOf(field.id, (stored) => {
    const measured = measure(field.present ? field.present(stored) : stored);
    return measured !== undefined && compare(isAge ? now - measured : measured, bound);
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
