import { type Column, LABEL_COLUMN_PREFIX } from '@/lib/api/window';
import { FIXED_KEYS, quoteValue } from '@/lib/formats/query-syntax';

/** The part of a query that a suggestion would replace. */
export interface Slot {
  /** The key whose value is being typed, or null where a key could begin. */
  key: string | null;
  prefix: string;
  /** The query without the term that is being typed. */
  others: string;
  start: number;
  end: number;
}

export interface Suggestion {
  label: string;
  detail: string;
  /** The text that replaces the slot. It ends in a space if it completes a term. */
  text: string;
}

/** A term, finished or not. Quotes protect spaces. */
const TERM = /(?:\\.|"(?:\\.|[^"\\])*"?|[^\s"\\])+/g;
const VALUE = /(?:\\.|"(?:\\.|[^"\\])*"?|[^,"\\])+/g;

const HINTS: Record<(typeof FIXED_KEYS)[number], string> = {
  cluster: 'cluster:prod-*',
  ns: 'ns:shop,pay',
  namespace: 'The same as ns',
  name: 'name:cart-*',
  uid: 'The object’s uid',
  health: '-health:healthy',
  age: 'age<1h',
  image: 'image:*nginx*',
  reason: 'reason:CrashLoopBackOff',
  workload: 'workload:Deployment/cart',
  owner: 'owner:ReplicaSet/cart-*',
  address: 'An IP address or a host name',
  label: 'label:app=web',
  has: 'A key or field path that has a value',
  'cluster-label': 'cluster-label:region=eu',
};

function pieceAt(pattern: RegExp, text: string, from: number, to: number, caret: number) {
  for (const { 0: piece, index } of text.slice(from, to).matchAll(pattern)) {
    const start = from + index;
    if (start <= caret && caret <= start + piece.length)
      return { start, end: start + piece.length };
  }
  return { start: caret, end: caret };
}

export function slotAt(text: string, caret: number): Slot {
  const term = pieceAt(TERM, text, 0, text.length, caret);
  const body = text[term.start] === '-' ? Math.min(caret, term.start + 1) : term.start;
  const key = /^([^\s":<>=!,*]+):/.exec(text.slice(body, caret))?.[1];
  const others = `${text.slice(0, term.start)} ${text.slice(term.end)}`.trim();
  if (!key)
    return { key: null, others, prefix: text.slice(body, caret), start: body, end: term.end };
  const value = pieceAt(VALUE, text, body + key.length + 1, term.end, caret);
  const prefix = text.slice(value.start, caret).replace(/\\(.)|"/g, '$1');
  return { key: key.toLowerCase(), others, prefix, ...value };
}

function columnSuggestion({ id, type }: Column): Suggestion {
  if (type === 'string') return { label: `${id}:`, text: `${id}:`, detail: 'Column' };
  const [operator, example] = type === 'time' || type === 'duration' ? ['<', '1h'] : ['>', '5'];
  return { label: id + operator, text: id + operator, detail: id + operator + example };
}

export function keySuggestions(prefix: string, columns: Column[]): Suggestion[] {
  const fixed = FIXED_KEYS.filter((key) => key !== 'namespace' || prefix !== '').map((key) => {
    const text = key === 'age' ? 'age<' : `${key}:`;
    return { label: text, text, detail: HINTS[key] };
  });
  const own = columns.filter(({ id }) => !id.startsWith(LABEL_COLUMN_PREFIX) && !(id in HINTS));
  return [...fixed, ...own.map(columnSuggestion)].filter(({ label }) =>
    label.startsWith(prefix.toLowerCase()),
  );
}

export function valueText(key: string, value: string): string {
  if (key !== 'label' && key !== 'cluster-label') return `${quoteValue(value)} `;
  return value.includes('=') ? `${value} ` : `${value}=`;
}

/** The query with the suggestion in its slot, and where the caret then belongs. */
export function accept(query: string, slot: Slot, text: string): { text: string; caret: number } {
  const rest = query.slice(slot.end);
  const before = query.slice(0, slot.start) + (rest === '' ? text : text.trimEnd());
  return { text: before + rest, caret: before.length };
}
