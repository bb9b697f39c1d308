import { ParseError } from '@/lib/kube/parse-error';

export type FieldRequirement = {
  field: string;
  value: string;
  negated: boolean;
  /** Where the term starts, for a caller that refuses its field. */
  position: number;
};

/** Runs up to a comma that no backslash escapes. */
const TERM = /(?:\\[^]?|[^\\,])+/g;
const OPERATOR = /!=|==|=/;

function unescapeValue(text: string, start: number): string {
  return text.replace(/\\([^]?)|=/g, (_, escaped: string | undefined, offset: number) => {
    if (escaped === undefined) {
      throw new ParseError('A "=" in a value must be written "\\="', start + offset);
    }
    if (escaped === '\\' || escaped === ',' || escaped === '=') return escaped;
    throw new ParseError('A backslash may stand only before "\\", "," or "="', start + offset);
  });
}

/**
 * Reads the syntax as the API server does, so spaces count as part of a field or value. Whether a
 * kind has the field is for the caller to say.
 */
export function parseFieldSelector(text: string): FieldRequirement[] {
  const requirements: FieldRequirement[] = [];
  for (const { 0: term, index: position } of text.matchAll(TERM)) {
    const operator = OPERATOR.exec(term);
    if (!operator) throw new ParseError(`"${term}" needs one of =, == and !=`, position);
    const valueStart = operator.index + operator[0].length;
    const field = term.slice(0, operator.index);
    const value = unescapeValue(term.slice(valueStart), position + valueStart);
    // The API server ignores an operator that has neither a field nor a value.
    if (field || value)
      requirements.push({ field, value, negated: operator[0] === '!=', position });
  }
  return requirements;
}

export function escapeFieldValue(value: string): string {
  return value.replace(/[\\,=]/g, '\\$&');
}
