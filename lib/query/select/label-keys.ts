import type { Dictionary } from '@/lib/storage/columns/dictionary';

interface KnownKeys {
  /** By code: the label as it was when its key was cut out. */
  labels: (string | null)[];
  /** By code: its key, as the one string that all labels with that key share. */
  keys: (string | null)[];
}

const known = new WeakMap<Dictionary, KnownKeys>();

/**
 * 1 for each code of a label with this key.
 *
 * Where every pod has a label of its own, reading the text of them all takes longer than the rest
 * of the query. So each label's key is cut out once, and after that only references are compared.
 */
export function codesWithKey(dictionary: Dictionary, key: string): Uint8Array {
  if (!known.has(dictionary)) known.set(dictionary, { labels: [], keys: [] });
  const { labels, keys } = known.get(dictionary)!;
  const { values } = dictionary;
  const wanted = interned(key);
  const found = new Uint8Array(values.length);
  for (let code = 0; code < values.length; code++) {
    const label = values[code] ?? null;
    if (labels[code] !== label) {
      labels[code] = label;
      keys[code] = label && interned(label.slice(0, label.indexOf('=')));
    }
    if (keys[code] === wanted) found[code] = 1;
  }
  return found;
}

/** V8 keeps one copy of each property name, and drops it when nothing refers to it. */
function interned(text: string): string {
  return Object.keys({ [text]: true })[0]!;
}
