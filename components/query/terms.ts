import { parseQuery, type Term } from '@/lib/formats/query-syntax';

/** A query with a mistake has no terms. */
export function termsOf(q: string): Term[] {
  try {
    return parseQuery(q);
  } catch {
    return [];
  }
}

export function keysIn(q: string): string[] {
  return termsOf(q).flatMap((term) => ('key' in term ? [term.key] : []));
}

/** The query with these terms added, unless it has them already. */
export function withTerms(q: string, added: string[]): string {
  const written = termsOf(q).map(({ start, end }) => q.slice(start, end));
  return [q.trim(), ...added.filter((term) => !written.includes(term))].join(' ').trim();
}

/** The query with another key in the terms that have this field path. */
export function replacePath(q: string, path: string, other: string): string {
  return termsOf(q)
    .filter((term) => 'key' in term && term.key === path)
    .reduceRight((text, { start }) => {
      const at = text.indexOf(path, start);
      return text.slice(0, at) + other + text.slice(at + path.length);
    }, q);
}
