import { closest, distance } from 'fastest-levenshtein';

/** Longer input is not a typing mistake, and would only make the comparison slow. */
const COMPARED_LENGTH = 64;

const NEGATION = /^(un|in|dis|no[nt]?)-?$/;

/** A sentence to append to an error, naming a valid choice that is close to what was typed. */
export function didYouMean(typed: string, choices: Iterable<string>): string {
  const word = typed.slice(0, COMPARED_LENGTH);
  const close = [...choices].filter((choice) => isClose(word.toLowerCase(), choice.toLowerCase()));
  return close.length > 0 ? ` Did you mean "${closest(word, close)}"?` : '';
}

/** One is the other's start or end, or they differ by two swapped letters or in a third of theirs. */
function isClose(one: string, other: string): boolean {
  const [short, long] = one.length < other.length ? [one, other] : [other, one];
  if (long.endsWith(short) && NEGATION.test(long.slice(0, -short.length))) return false;
  if (short.length >= 3 && (long.startsWith(short) || long.endsWith(short))) return true;
  const hasSameLetters = [...one].sort().join('') === [...other].sort().join('');
  return distance(one, other) <= Math.max(hasSameLetters ? 2 : 1, Math.floor(long.length / 3));
}

/** The choice that was plainly meant, if what was typed is none of them. */
export function nearMiss(typed: string, choices: string[]): string | undefined {
  if (choices.includes(typed) || typed.length > COMPARED_LENGTH) return undefined;
  const plain = (word: string): string => word.toLowerCase().replace(/[-_]/g, '');
  const isNear = (most: number) => (choice: string) =>
    distance(plain(typed), plain(choice)) <= Math.min(most, choice.length / 2 - 1);
  return choices.find(isNear(0)) ?? choices.find(isNear(1)) ?? choices.find(isNear(2));
}
