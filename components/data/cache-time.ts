/**
 * Returns a query's `gcTime`. On the server, a finite one would keep each rendered page in memory
 * until its timer fired.
 */
export function gcTimeOf(milliseconds: number): number {
  return typeof window === 'undefined' ? Infinity : milliseconds;
}
