import { systemClock } from '@/lib/async/clock';
import type { Database } from './database';
import { SavedChanges } from './saved-changes';

/** Small things that a user keeps by name. A write is on disk when its call returns. */
export class SavedItems<Item> {
  constructor(
    private readonly database: Database,
    private readonly collection: string,
    private readonly clock = systemClock,
  ) {}

  /** In name order. */
  list(owner: string): Item[] {
    const query = 'SELECT json FROM saved_items WHERE collection = ? AND owner = ? ORDER BY name';
    const rows = this.database.prepare(query).all(this.collection, owner) as { json: string }[];
    return rows.map(({ json }) => JSON.parse(json) as Item);
  }

  /** The items of all users, in name order. */
  listAll(): Item[] {
    const query = 'SELECT json FROM saved_items WHERE collection = ? ORDER BY name, owner';
    const rows = this.database.prepare(query).all(this.collection) as { json: string }[];
    return rows.map(({ json }) => JSON.parse(json) as Item);
  }

  get(owner: string, name: string): Item | undefined {
    const query = 'SELECT json FROM saved_items WHERE collection = ? AND owner = ? AND name = ?';
    const row = this.database.prepare(query).get(this.collection, owner, name);
    return row ? (JSON.parse((row as { json: string }).json) as Item) : undefined;
  }

  put(owner: string, name: string, item: Item): void {
    new SavedChanges(this.database, this.clock).write(
      [this.collection, owner, name],
      JSON.stringify(item),
    );
  }

  /** Returns whether there was one. */
  delete(owner: string, name: string): boolean {
    return new SavedChanges(this.database, this.clock).write([this.collection, owner, name], null);
  }
}
