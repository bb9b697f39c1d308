import type { BufferedLine } from '@/lib/formats/log-buffer';

interface LineFilter {
  matches(line: BufferedLine): boolean;
  /**
   * Splits a text so that every second piece is a match. Undefined if there is nothing to
   * highlight.
   */
  highlight: RegExp | undefined;
}

const TERM = /(-?)(?:"([^"]*)"?|(\S+))/g;

/** Words and "quoted phrases" that must all be in a line or its origin, or with `-` must not be. */
export function parseFilter(text: string): LineFilter {
  const terms = [...text.toLowerCase().matchAll(TERM)]
    .map(([, minus, phrase, word]) => ({ isWanted: !minus, text: phrase ?? word ?? '' }))
    .filter((term) => term.text);
  const patterns = terms
    .filter(({ isWanted }) => isWanted)
    .map((term) => term.text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  return {
    matches({ text: line, origin: { cluster, pod, container } }) {
      if (terms.length === 0) return true;
      const whole = `${cluster}/${pod}/${container} ${line}`.toLowerCase();
      return terms.every((term) => whole.includes(term.text) === term.isWanted);
    },
    highlight: patterns.length > 0 ? new RegExp(`(${patterns.join('|')})`, 'i') : undefined,
  };
}
