import { closest } from 'fastest-levenshtein';

/** Longer input is no typing mistake, and would only make the comparison slow. */
const COMPARED_LENGTH = 64;

/** A sentence to append to an error, naming the valid choice nearest to what was typed. */
export function didYouMean(typed: string, choices: Iterable<string>): string {
  const all = [...choices];
  if (all.length === 0) return '';
  return ` Did you mean "${closest(typed.slice(0, COMPARED_LENGTH), all)}"?`;
}
