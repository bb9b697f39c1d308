import { systemClock } from '@/lib/async/clock';
import type { KubeObject } from '@/lib/kube/object';
import type { Database } from './database';
import { atomically } from './transaction';

/** One state of one document. Sequence numbers rise across all collections. */
export interface DocumentRevision {
  sequence: number;
  at: string;
  /** True if this revision deleted the document. `object` is then its last state. */
  deleted: boolean;
  /** True if this revision created the document. */
  created: boolean;
  object: KubeObject;
}

const SELECT = `
  SELECT sequence, at, deleted, json, coalesce((
    SELECT deleted FROM revisions AS earlier
    WHERE collection = this.collection AND name = this.name AND sequence < this.sequence
    ORDER BY sequence DESC LIMIT 1
  ), 1) AS created
  FROM revisions AS this WHERE collection = ?`;

type StoredRevision = Record<'sequence' | 'deleted' | 'created', number> &
  Record<'at' | 'json', string>;

/**
 * Named objects with every state that they have had. Nothing is ever overwritten, and a write is on
 * disk when its call returns. Other processes may write too.
 */
export class Documents {
  constructor(
    private readonly database: Database,
    private readonly collection: string,
    private readonly clock = systemClock,
  ) {}

  get latestSequence(): number {
    const query = 'SELECT coalesce(max(sequence), 0) AS latest FROM revisions';
    return (this.database.prepare(query).get() as { latest: number }).latest;
  }

  get(name: string): KubeObject | undefined {
    const [latest] = this.select('AND name = ? ORDER BY sequence DESC LIMIT 1', name);
    return latest?.deleted ? undefined : latest?.object;
  }

  /** The documents that existed at this sequence number, in name order. */
  listAt(sequence: number): KubeObject[] {
    const latest = `SELECT max(sequence) FROM revisions
      WHERE collection = ? AND sequence <= ? GROUP BY name`;
    const rest = `AND sequence IN (${latest}) AND NOT deleted ORDER BY name`;
    return this.select(rest, this.collection, sequence).map(({ object }) => object);
  }

  /** Oldest first. */
  since(sequence: number): DocumentRevision[] {
    return this.select('AND sequence > ? ORDER BY sequence', sequence);
  }

  /** Oldest first. */
  historyOf(name: string): DocumentRevision[] {
    return this.select('AND name = ? ORDER BY sequence', name);
  }

  /** Its sequence number is one above `latestSequence`. */
  append(object: KubeObject, deleted = false): void {
    const { collection } = this;
    const at = new Date(this.clock.now()).toISOString();
    this.database
      .prepare('INSERT INTO revisions (collection, name, at, deleted, json) VALUES (?, ?, ?, ?, ?)')
      .run(collection, object.metadata.name, at, Number(deleted), JSON.stringify(object));
  }

  /** All or nothing, and no other process writes meanwhile. */
  atomically<Result>(work: () => Result): Result {
    return atomically(this.database, work);
  }

  private select(rest: string, ...values: (string | number)[]): DocumentRevision[] {
    const rows = this.database.prepare(`${SELECT} ${rest}`).all(this.collection, ...values);
    return (rows as StoredRevision[]).map(({ sequence, at, deleted, created, json }) => ({
      sequence,
      at,
      deleted: deleted === 1,
      created: created === 1,
      object: JSON.parse(json) as KubeObject,
    }));
  }
}
