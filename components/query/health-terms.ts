import type { Term } from '@/lib/formats/query-syntax';
import { termsOf } from './terms';

type HealthTerm = Extract<Term, { type: 'match' }>;

function healthTerms(q: string): HealthTerm[] {
  return termsOf(q).filter(
    (term): term is HealthTerm => term.type === 'match' && term.key === 'health' && !term.negated,
  );
}

/** The statuses that the query asks for, in lower case. */
export function chosenHealth(q: string): string[] {
  return healthTerms(q).flatMap(({ values }) => values.map((glob) => glob.join('*').toLowerCase()));
}

export function withoutHealth(q: string): string {
  return healthTerms(q)
    .reduceRight((text, { start, end }) => text.slice(0, start) + text.slice(end).trimStart(), q)
    .trim();
}

export function toggleHealth(q: string, status: string): string {
  const chosen = chosenHealth(q);
  const value = status.toLowerCase();
  const next = chosen.includes(value) ? chosen.filter((one) => one !== value) : [...chosen, value];
  return `${withoutHealth(q)} ${next.length > 0 ? `health:${next.join(',')}` : ''}`.trim();
}
