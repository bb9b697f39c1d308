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
export function comparesAge({ type }: Column, bound: string): boolean {
  return (type === 'time' || type === 'string') && parseDuration(bound.toLowerCase()) !== undefined;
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
  const { type } = column;
  const duration = parseDuration(value.toLowerCase());
  const date = parseDate(value);
  const amount = type === 'time' ? undefined : type === 'duration' ? duration : parseAmount(value);
  const isAge = comparesAge(column, value);
  const time = isAge ? duration : type === 'time' || type === 'string' ? date : undefined;
  if (amount === undefined && time === undefined) {
    const isTimed = type === 'time' || type === 'duration';
    const wanted = isTimed ? 'a duration such as 90s, 1h or 2d' : 'a number such as 5 or 2Gi';
    throw new ParseError(`"${key}" compares with ${wanted}, not "${value}".`, valueStart);
  }
  const compare = COMPARE[operator];
  const isDeadline = DEADLINE.test(column.id.toLowerCase());
  // `30m` is both an amount and a duration, so each value says which is meant.
  return (shown) => {
    const at =
      type === 'string' ? parseDate(`${shown}`) : type === 'time' ? measure(shown) : undefined;
    if (at === undefined) {
      const measured = measure(shown);
      return measured !== undefined && amount !== undefined && compare(measured, amount);
    }
    if (time === undefined) return false;
    if (!isAge) return compare(at, time);
    expiry.note(at - time);
    expiry.note(at + time);
    // A cell shows how far a time is from now. Of a deadline that has passed, no time is left.
    return compare(isDeadline ? at - now : Math.abs(now - at), time);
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
