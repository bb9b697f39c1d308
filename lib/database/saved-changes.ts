import { systemClock } from '@/lib/async/clock';
import type { Database } from './database';
import { atomically } from './transaction';

export type ItemName = [collection: string, owner: string, name: string];

/** The latest change of a saved item. A change without JSON is a deletion. */
export interface SavedChange {
  item: ItemName;
  at: number;
  json: string | null;
}

/** A replica that was away for longer may bring a deleted item back. */
const DELETIONS_KEPT_MS = 90 * 24 * 3600_000;

const IS_ITEM = 'collection = ? AND owner = ? AND name = ?';
const JOINED = 'saved_changes LEFT JOIN saved_items USING (collection, owner, name)';

interface Stored extends Omit<SavedChange, 'item'> {
  sequence: number;
  collection: string;
  owner: string;
  name: string;
}

/**
 * Writes saved items so that replicas can exchange them. Of two changes to an item, the later wins.
 */
export class SavedChanges {
  constructor(
    private readonly database: Database,
    private readonly clock = systemClock,
  ) {}

  get latest(): number {
    const query = 'SELECT coalesce(max(sequence), 0) AS latest FROM saved_changes';
    return (this.database.prepare(query).get() as { latest: number }).latest;
  }

  /** Returns whether there was such an item. */
  write(item: ItemName, json: string | null): boolean {
    const known = this.lastOf(item);
    const wasThere = typeof known?.json === 'string';
    // It outranks what this replica has seen, whatever the clocks say.
    const at = Math.max(this.clock.now(), (known?.at ?? 0) + 1);
    if (wasThere || json !== null) this.store([{ item, at, json }]);
    return wasThere;
  }

  /** Returns at most `most` changes after a sequence number, and the number to continue from. */
  since(sequence: number, most: number): { changes: SavedChange[]; upTo: number } {
    const query = `SELECT * FROM ${JOINED} WHERE sequence > ? ORDER BY sequence LIMIT ?`;
    const rows = this.database.prepare(query).all(sequence, most) as Stored[];
    return {
      changes: rows.map(({ collection, owner, name, at, json }) => ({
        item: [collection, owner, name],
        at,
        json,
      })),
      upTo: rows.at(-1)?.sequence ?? sequence,
    };
  }

  /** Merges another replica's changes, and returns whether any of them was new. */
  merge(changes: SavedChange[]): boolean {
    const news = changes.filter(({ item, at, json }) => {
      const known = this.lastOf(item);
      return !known || at > known.at || (at === known.at && (json ?? '') > (known.json ?? ''));
    });
    if (news.length > 0) this.store(news);
    return news.length > 0;
  }

  private lastOf(item: ItemName): Omit<SavedChange, 'item'> | undefined {
    const query = `SELECT at, json FROM ${JOINED} WHERE ${IS_ITEM}`;
    return this.database.prepare(query).all(item)[0] as Stored | undefined;
  }

  private store(changes: SavedChange[]): void {
    const run = (sql: string, ...values: unknown[]): unknown =>
      this.database.prepare(sql).run(values);
    const old = `SELECT sequence FROM ${JOINED} WHERE json IS NULL AND at < ?`;
    atomically(this.database, () => {
      run(
        `DELETE FROM saved_changes WHERE sequence IN (${old})`,
        this.clock.now() - DELETIONS_KEPT_MS,
      );
      for (const { item, at, json } of changes) {
        run('INSERT OR REPLACE INTO saved_changes VALUES (NULL, ?, ?, ?, ?)', ...item, at);
        if (json === null) run(`DELETE FROM saved_items WHERE ${IS_ITEM}`, ...item);
        else run('INSERT OR REPLACE INTO saved_items VALUES (?, ?, ?, ?)', ...item, json);
      }
    });
  }
}
