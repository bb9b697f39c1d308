import { USES } from '@/lib/api/values/keys';
import type { FieldInfo } from '@/lib/api/features/fields';
import type { Column, Unit } from '@/lib/api/window';
import { isPath } from '@/lib/formats/keys';
import { FIXED_KEYS, quoteValue } from '@/lib/formats/query-syntax';
import { hasUses, joinedLabelsOf, labelPrefixOf, namedColumnsOf, type TableKind } from './keys';

/** The part of a query that a suggestion would replace. */
export interface Slot {
  /** The key whose value is being typed, or null where a key could begin. */
  key: string | null;
  prefix: string;
  /** The query without the term that is being typed. */
  others: string;
  start: number;
  end: number;
  /** Present if the slot is a field path. */
  path?: { hasOperator: boolean };
}

export interface Suggestion {
  label: string;
  detail: string;
  description?: string;
  /** The text that replaces the slot. It ends in a space if it completes a term. */
  text: string;
}

/** A field path, finished or not. Brackets protect spaces and operators. */
const PATH = /\.(?:\\.?|\[(?:"(?:\\.|[^"\\])*"|[^\]])*\]?|[^\s\\[":<>=!,])*/y;
/** A term, finished or not. Quotes protect spaces. */
const TERM = new RegExp(
  String.raw`(?=\S)(?:-?(?:has:)?${PATH.source})?(?:\\.|"(?:\\.|[^"\\])*"?|[^\s"\\])*`,
  'g',
);
const VALUE = /(?:\\.|"(?:\\.|[^"\\])*"?|[^,"\\])+/g;

const HINTS: Record<string, string> = {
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
  'ns-label': 'ns-label:team=shop',
  'node-label': 'node-label:kubernetes.io/arch=arm64',
  uses: 'uses:ConfigMap/settings',
} satisfies Record<(typeof FIXED_KEYS)[number] | 'ns-label' | 'node-label' | 'uses', string>;

const EXAMPLES: Record<Unit, string> = { cores: '500m', bytes: '1Gi', percent: '90' };

const ANY_FIELD: Suggestion = { label: '.', text: '.', detail: 'Any field, as in .spec.nodeName' };

function pieceAt(pattern: RegExp, text: string, from: number, to: number, caret: number) {
  for (const { 0: piece, index } of text.slice(from, to).matchAll(pattern)) {
    const start = from + index;
    if (start <= caret && caret <= start + piece.length)
      return { start, end: start + piece.length };
  }
  return { start: caret, end: caret };
}

function pathSlotAt(text: string, start: number, caret: number) {
  PATH.lastIndex = start;
  const end = start + (PATH.exec(text)?.[0].length ?? -1);
  if (caret <= start || caret > end) return undefined;
  const hasOperator = /[:<>=!]/.test(text.charAt(end));
  return { prefix: text.slice(start, caret), start, end, path: { hasOperator } };
}

export function slotAt(text: string, caret: number): Slot {
  const term = pieceAt(TERM, text, 0, text.length, caret);
  const body = text[term.start] === '-' ? Math.min(caret, term.start + 1) : term.start;
  const others = `${text.slice(0, term.start)} ${text.slice(term.end)}`.trim();
  const asksPresence = text.startsWith('has:', body);
  const path = pathSlotAt(text, asksPresence ? body + 'has:'.length : body, caret);
  if (path) return { key: asksPresence ? 'has' : null, others, ...path };

  const typed = text.slice(body, caret);
  PATH.lastIndex = 0;
  const key = (PATH.exec(typed) ?? /^[^\s":<>=!,*]+/.exec(typed))?.[0];
  if (!key || typed[key.length] !== ':')
    return { key: null, others, prefix: typed, start: body, end: term.end };
  const value = pieceAt(VALUE, text, body + key.length + 1, term.end, caret);
  const prefix = text.slice(value.start, caret).replace(/\\(.)|"/g, '$1');
  return { key: isPath(key) ? key : key.toLowerCase(), others, prefix, ...value };
}

/**
 * Whether the caret is in a key that may be half typed. Such a query is not sent, since each new
 * field path costs the server a pass over all objects.
 */
export function isTypingKey(text: string, caret: number): boolean {
  const { key, prefix, path } = slotAt(text, caret);
  return path !== undefined || key === 'has' || (key === USES && !/\/./.test(prefix));
}

function columnSuggestion({ id, type, unit }: Column): Suggestion {
  if (type === 'string') return { label: `${id}:`, text: `${id}:`, detail: 'Column' };
  const [operator, example] =
    type === 'time' || type === 'duration' ? ['<', '1h'] : ['>', unit ? EXAMPLES[unit] : '5'];
  return { label: id + operator, text: id + operator, detail: id + operator + example };
}

/** The keys that are not columns. */
function plainKeysOf(kind: TableKind): string[] {
  const joins = joinedLabelsOf(kind).map((prefix) => prefix.slice(0, -1));
  return [...FIXED_KEYS, ...joins, ...(hasUses(kind.id) ? [USES] : [])];
}

/** The columns whose ids are keys, whether or not the table has them now. */
function keyColumnsOf(kind: TableKind, columns: Column[]): Column[] {
  return namedColumnsOf(kind.id, columns).filter(({ id }) => !(id in HINTS));
}

export function keySuggestions(prefix: string, kind: TableKind, columns: Column[]): Suggestion[] {
  const plain = plainKeysOf(kind)
    .filter((key) => key !== 'namespace' || prefix !== '')
    .map((key) => {
      const text = key === 'age' ? 'age<' : `${key}:`;
      return { label: text, text, detail: HINTS[key]! };
    });
  return [
    ...plain.toSpliced(2, 0, ANY_FIELD),
    ...keyColumnsOf(kind, columns).map(columnSuggestion),
  ].filter(({ label }) => label.startsWith(prefix.toLowerCase()));
}

/** What may follow `has:`, apart from the field paths themselves. */
export function presenceSuggestions(
  prefix: string,
  kind: TableKind,
  columns: Column[],
): Suggestion[] {
  const own = keyColumnsOf(kind, columns).map(({ id }) => ({
    label: id,
    text: `${id} `,
    detail: 'Column',
  }));
  return [ANY_FIELD, ...own].filter(({ label }) => label.startsWith(prefix.toLowerCase()));
}

export function pathSuggestions({ key, prefix, path }: Slot, fields: FieldInfo[]): Suggestion[] {
  function endingOf({ type }: FieldInfo): string {
    // After `has:` an object is a whole term, and its own fields are listed next.
    if (type === 'object') return key === 'has' ? '' : '.';
    return key === 'has' ? ' ' : path?.hasOperator ? '' : ':';
  }
  return fields
    .map((field) => ({
      label: field.path,
      detail: field.example === null ? field.type : `${field.type} · ${field.example}`,
      description: field.description,
      text: field.path + endingOf(field),
    }))
    .filter(({ text }) => text !== prefix);
}

/** Whether the server can list the values of this key. */
export function hasValues(key: string, kind: TableKind, columns: Column[]): boolean {
  if (key === 'has') return false;
  const isText = keyColumnsOf(kind, columns).some(
    ({ id, type }) => id === key && type === 'string',
  );
  return isText || isPath(key) || plainKeysOf(kind).includes(key);
}

export function valueText(key: string, value: string): string {
  if (!labelPrefixOf(`${key}:`)) return `${quoteValue(value)} `;
  return value.includes('=') ? `${value} ` : `${value}=`;
}

/** The query with the suggestion in its slot, and where the caret then belongs. */
export function accept(query: string, slot: Slot, text: string): { text: string; caret: number } {
  const rest = query.slice(slot.end);
  const before = query.slice(0, slot.start) + (rest === '' ? text : text.trimEnd());
  return { text: before + rest, caret: before.length };
}

/** A completion ends in a colon or a dot. One who types that too, or another operator, means it in its place. */
export function overEnding(completed: string, typed: string): string {
  const isOver = typed.slice(0, -1) === completed && /(:[:<>]|\w\.\.)$/.test(typed);
  return isOver ? completed.slice(0, -1) + typed.at(-1) : typed;
}
