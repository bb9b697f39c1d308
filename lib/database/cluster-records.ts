import { systemClock } from '@/lib/async/clock';
import type { Database } from './database';
import { isDatabaseError } from './errors';
import { SavedItems } from './saved-items';

const NOBODY = '';

/** What is remembered of clusters between runs. A write is on disk when its call returns. */
export class ClusterRecords {
  private readonly pauses: SavedItems<string>;

  constructor(
    private readonly database: Database,
    private readonly clock = systemClock,
  ) {
    this.pauses = new SavedItems(database, 'pauses', clock);
  }

  /** When the cluster was paused, or undefined if it is not. */
  pausedSince(name: string): string | undefined {
    return this.pauses.get(NOBODY, name);
  }

  pause(name: string): void {
    if (!this.pausedSince(name))
      this.pauses.put(NOBODY, name, new Date(this.clock.now()).toISOString());
  }

  resume(name: string): void {
    this.pauses.delete(NOBODY, name);
  }

  /** The name that a context in a folder of kubeconfigs was given. A later one ranks higher. */
  nameOf(file: string, context: string): { name: string; rank: number } | undefined {
    // The driver cuts text short at a NUL character.
    const row = this.database
      .prepare('SELECT hex(name) AS hex, rowid FROM context_names WHERE file = ? AND context = ?')
      .get(file, context) as { hex: string; rowid: number } | undefined;
    return row && { name: Buffer.from(row.hex, 'hex').toString(), rank: row.rowid };
  }

  /** A full disk must not keep a context from loading. Its name is remembered at a later load. */
  remember(file: string, context: string, name: string): void {
    try {
      this.database
        .prepare('INSERT OR REPLACE INTO context_names VALUES (?, ?, ?)')
        .run(file, context, name);
    } catch (error) {
      if (!isDatabaseError(error)) throw error;
    }
  }
}
