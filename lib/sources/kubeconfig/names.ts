import { basename, extname } from 'node:path';

/** Remembers the name that each context of a folder was given. */
export interface NameRecords {
  /** A name that was given later has a higher `rank`. */
  nameOf(file: string, context: string): { name: string; rank: number } | undefined;
  remember(file: string, context: string, name: string): void;
}

export interface FolderContext {
  file: string;
  context: string;
}

/**
 * Gives distinct names to the contexts of self-contained files. A context whose name is taken
 * becomes `NAME@FILE`. A context keeps the name that it first got, so URLs and pauses stay valid as
 * contexts of the same name come and go.
 */
export function nameFolderContexts<Entry extends FolderContext>(
  entries: Entry[],
  reserved: Iterable<string>,
  book: NameRecords,
): Map<Entry, string> {
  const taken = new Set(reserved);
  const names = new Map<Entry, string>();
  const give = (entry: Entry, name: string): void => {
    names.set(entry, name);
    taken.add(name);
  };

  const remembered = entries.flatMap((entry) => {
    const record = book.nameOf(entry.file, entry.context);
    return record ? [{ entry, ...record }] : [];
  });
  // A file that returns does not take back a name that went to another meanwhile.
  for (const { entry, name } of remembered.sort((a, b) => b.rank - a.rank)) {
    if (!taken.has(name)) give(entry, name);
  }

  const isShared = (entry: Entry): boolean =>
    entries.some((other) => other !== entry && other.context === entry.context);
  const unnamed = entries.filter((one) => !names.has(one));
  // A context's own name comes before one that is made up and happens to equal it.
  for (const entry of [...unnamed.filter((one) => !isShared(one)), ...unnamed.filter(isShared)]) {
    const { file, context } = entry;
    const qualified = `${context}@${basename(file, extname(file))}`;
    let name = isShared(entry) || taken.has(context) ? qualified : context;
    for (let suffix = 2; taken.has(name); suffix++) name = `${qualified}-${suffix}`;
    give(entry, name);
    book.remember(file, context, name);
  }
  return names;
}
