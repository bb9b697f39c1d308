import { hash } from 'node:crypto';
import { brotliCompressSync, constants } from 'node:zlib';
import type { FieldChange } from '@/lib/api/features/changes';
import type { Entry } from '@/lib/history/describe/describe';
import { priorityOf } from '@/lib/history/priority';
import type { Statements } from './statements';

/**
 * Repeats are merged for this long after the first, so that the timeline still shows when they
 * were.
 */
export const FOLD_MS = 10 * 60_000;

/** Enough for the pods of a mass failure, whose warnings all recur. Each takes about 150 bytes. */
const MOST_OPEN_FOLDS = 200_000;

/** About what an entry takes besides its fields and its object, with its indexes. */
const ROW_BYTES = 350;

/** A deleted object as it is stored. */
export function compressed(json: string): Buffer {
  // Without the hint, most of the time goes into tables for megabytes of input.
  const params = {
    [constants.BROTLI_PARAM_QUALITY]: 2,
    [constants.BROTLI_PARAM_SIZE_HINT]: json.length,
  };
  return brotliCompressSync(json, { params });
}

interface Fold {
  id: number;
  firstAt: number;
  /** The first entry's fields, for an update. */
  fields: FieldChange[] | undefined;
}

/** Writes entries, merges repeats, and counts the bytes of each cluster. */
export class EntryWriter {
  /** Oldest first. */
  private readonly folds = new Map<string, Fold>();

  constructor(
    private readonly sql: Statements,
    private readonly onGrowth: (cluster: string, bytes: number) => void,
    private readonly onRepeat: (id: number) => void,
  ) {}

  write(entries: Entry[], now: number): void {
    for (const entry of entries) this.writeOne(entry);
    for (const kind of new Set(entries.map(({ guard }) => guard[0])))
      this.sql.run('INSERT OR IGNORE INTO guard_kinds VALUES (?)', kind);
    for (const [key, { firstAt }] of this.folds) {
      if (now - firstAt < FOLD_MS && this.folds.size <= MOST_OPEN_FOLDS) break;
      this.folds.delete(key);
    }
  }

  /** After a rollback, the ids that it remembers may go to other entries. */
  forget(): void {
    this.folds.clear();
  }

  private writeOne(entry: Entry): void {
    const { at, cluster, kind, namespace, name, uid, type, repeatKey } = entry;
    if (!repeatKey) return void this.insert(entry);
    const identity = [cluster, kind, namespace, name, uid, type, repeatKey].join('\n');
    const key = hash('sha256', identity, 'base64');
    const fold = this.folds.get(key);
    if (fold && at - fold.firstAt < FOLD_MS && this.repeat(fold, entry)) return;
    const fields = type === 'updated' ? entry.fields : undefined;
    this.folds.delete(key);
    this.folds.set(key, { id: this.insert(entry), firstAt: at, fields });
  }

  private repeat({ id, fields: first }: Fold, { at, fields: last }: Entry): boolean {
    const counted = 'UPDATE entries SET at = max(at, ?), count = count + 1 WHERE id = ?';
    if (this.sql.run(counted, at, id).changes === 0) return false;
    const fields = last.map((field, index) => ({
      ...field,
      before: (first?.[index] ?? field).before,
    }));
    this.sql.run('UPDATE details SET fields = ? WHERE id = ?', JSON.stringify(fields), id);
    this.onRepeat(id);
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
    this.onGrowth(cluster, bytes);
    return id;
  }
}
