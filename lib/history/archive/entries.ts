import { brotliCompressSync, constants } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import type { FieldChange } from '@/lib/api/features/changes';
import type { Entry } from '@/lib/history/describe/describe';
import { priorityOf } from '@/lib/history/priority';
import type { Statements } from './statements';

/**
 * Repeats are merged for this long after the first, so that the timeline still shows when they
 * were.
 */
const FOLD_MS = 10 * 60_000;
const MOST_OPEN_FOLDS = 20_000;

/** About what an entry takes besides its fields and its object, with its indexes. */
const ROW_BYTES = 350;

/** A deleted object as it is stored. */
export function compressed(json: string): Buffer {
  return brotliCompressSync(json, { params: { [constants.BROTLI_PARAM_QUALITY]: 4 } });
}

interface Fold {
  id: number;
  firstAt: number;
  fields: FieldChange[];
}

/** Writes entries, merges repeats, and counts the bytes of each cluster. */
export class EntryWriter {
  private readonly folds = new LRUCache<string, Fold>({ max: MOST_OPEN_FOLDS });

  constructor(
    private readonly sql: Statements,
    private readonly onGrowth: (cluster: string, bytes: number) => void,
  ) {}

  write(entry: Entry): void {
    const { cluster, kind, namespace, name, uid, type, repeatKey } = entry;
    const key = repeatKey && [cluster, kind, namespace, name, uid, type, repeatKey].join('\n');
    const fold = key ? this.folds.get(key) : undefined;
    if (fold && entry.at - fold.firstAt < FOLD_MS && this.repeat(fold, entry)) return;
    const id = this.insert(entry);
    if (!key || key.length > 2048) return;
    this.folds.set(key, { id, firstAt: entry.at, fields: type === 'updated' ? entry.fields : [] });
  }

  /** After a rollback, the ids that it remembers may go to other entries. */
  forget(): void {
    this.folds.clear();
  }

  private repeat({ id, fields: first }: Fold, { at, fields: last }: Entry): boolean {
    const counted = 'UPDATE entries SET at = max(at, ?), count = count + 1 WHERE id = ?';
    if (this.sql.run(counted, at, id).changes === 0) return false;
    const fields = last.map((field, index) => ({
      ...field,
      before: (first[index] ?? field).before,
    }));
    this.sql.run('UPDATE details SET fields = ? WHERE id = ?', JSON.stringify(fields), id);
    return true;
  }

  private insert(entry: Entry): number {
    const { at, type, cluster, kind, namespace, name, uid, title, workload, manager } = entry;
    const fields = JSON.stringify(entry.fields);
    const object = entry.object ? compressed(entry.object) : null;
    const bytes = ROW_BYTES + fields.length + (object?.length ?? 0);
    const { lastInsertRowid } = this.sql.run(
      'INSERT INTO entries VALUES (NULL, ?, ?, 1, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)',
      ...[at, at, type, cluster, kind, namespace, name, uid, title, workload, manager],
      ...[Number(entry.late), ...entry.guard, priorityOf(entry), bytes],
    );
    const id = Number(lastInsertRowid);
    this.sql.run('INSERT INTO details VALUES (?, ?, ?, ?)', id, fields, entry.moreFields, object);
    this.sql.run('INSERT OR IGNORE INTO guard_kinds VALUES (?)', entry.guard[0]);
    this.onGrowth(cluster, bytes);
    return id;
  }
}
