import type { Cell, Column } from '@/lib/api/window';
import type { Comparison, TermOf } from '@/lib/formats/query-syntax';
import { ParseError } from '@/lib/kube/parse-error';
import { parseDuration } from '@/lib/kube/values/duration';
import { parseQuantity } from '@/lib/kube/values/quantity';
import type { Expiry } from '@/lib/query/expiry';
import type { ViewColumn } from '@/lib/query/view-column';

const DEADLINE = /expir|not-?after|until|valid-?to|deadline|renewal|(^|-)(next|due)/;

const COMPARE: Record<Comparison, (left: number, right: number) => boolean> = {
  '>': (left, right) => left > right,
  '>=': (left, right) => left >= right,
  '<': (left, right) => left < right,
  '<=': (left, right) => left <= right,
};

/** kubectl cannot print a future date, so CRDs often declare one as a string. */
export function isTimeComparison({ type }: Column, bound: string): boolean {
  return type === 'time' || (type === 'string' && parseAmount(bound) === undefined);
}

/** The test of one of a column's values. Throws a ParseError. */
export function comparison(
  term: TermOf<'compare'>,
  view: ViewColumn,
  expiry: Expiry,
): (value: Cell) => boolean {
  const { now } = expiry;
  const { key, value, valueStart, operator } = term;
  if (!view.measure) {
    throw new ParseError(
      `"${key}" is text, so write ${key}:${value}.`,
      valueStart - operator.length,
    );
  }
  const { column, measure } = view;
  const duration = parseDuration(value.toLowerCase());
  const date = parseDate(value);
  const isTime = isTimeComparison(column, value);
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
  const isDeadline = DEADLINE.test(column.id.toLowerCase());
  return (shown) => {
    const measured = isTime && typeof shown === 'string' ? parseDate(shown) : measure(shown);
    if (measured === undefined) return false;
    if (!isAge) return compare(measured, bound);
    expiry.note(measured - bound);
    expiry.note(measured + bound);
    // A cell shows how far a time is from now. Of a deadline that has passed, no time is left.
    return compare(isDeadline ? measured - now : Math.abs(now - measured), bound);
  };
}

function parseDate(text: string): number | undefined {
  return /^\d{4}-\d\d-\d\d/.test(text) ? Date.parse(text.toUpperCase()) || undefined : undefined;
}

/** Letter case does not matter where it cannot mislead: `2gi` is `2Gi`, but `2m` stays milli. */
export function parseAmount(written: string): number | undefined {
  const text = written.replace(/%$/, '');
  const upper = text.toUpperCase().replace(/I$/, 'i');
  return parseQuantity(text) ?? parseQuantity(upper) ?? parseQuantity(text.toLowerCase());
}
