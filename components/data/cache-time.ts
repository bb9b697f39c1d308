/** A query's `gcTime`. On the server a finite one would hold each rendered page behind a timer. */
export function keptFor(milliseconds: number): number {
  return typeof window === 'undefined' ? Infinity : milliseconds;
}
