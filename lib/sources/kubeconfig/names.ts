import { basename, extname } from 'node:path';

/** Remembers the name that each context of a folder was given. */
export interface NameBook {
  nameOf(file: string, context: string): string | undefined;
  remember(file: string, context: string, name: string): void;
}

export interface FolderContext {
  file: string;
  context: string;
}

/**
 * Distinct names for the contexts of self-contained files. One that shares its name becomes
 * `NAME@FILE`. A context keeps the name that it first got, so links and pauses outlive the coming
 * and going of its namesakes.
 */
export function nameFolderContexts<Entry extends FolderContext>(
  entries: Entry[],
  reserved: Iterable<string>,
  book: NameBook,
): Map<Entry, string> {
  const taken = new Set(reserved);
  const names = new Map<Entry, string>();
  const give = (entry: Entry, name: string): void => {
    names.set(entry, name);
    taken.add(name);
  };

  for (const entry of entries) {
    const earlier = book.nameOf(entry.file, entry.context);
    if (earlier !== undefined && !taken.has(earlier)) give(entry, earlier);
  }
  for (const entry of entries.filter((one) => !names.has(one))) {
    const { file, context } = entry;
    const shared = entries.some((other) => other !== entry && other.context === context);
    const qualified = `${context}@${basename(file, extname(file))}`;
    let name = shared || taken.has(context) ? qualified : context;
    for (let suffix = 2; taken.has(name); suffix++) name = `${qualified}-${suffix}`;
    give(entry, name);
    book.remember(file, context, name);
  }
  return names;
}
