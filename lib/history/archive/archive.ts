import type { Database } from '@/lib/database/database';
import { causeOf } from '@/lib/database/errors';
import { atomically } from '@/lib/database/transaction';
import type { Entry } from '@/lib/history/describe/describe';
import type {
  ArchiveOptions,
  Delivery,
  ArchiveResult,
  Grants,
  ArchiveQuery,
} from '@/lib/history/protocol';
import { EntryWriter } from './entries';
import { findDefinitions, findEntries, findObject } from './find';
import { GapStore } from './gaps';
import { Retention } from './retention';
import { Statements } from './statements';

const EXPIRY_MS = 60_000;

/** While it cannot write, this many watch transitions are kept for later. */
const MOST_UNWRITTEN = 50_000;

/** The stored timeline. While it cannot write it drops entries, and later records that it did. */
export class Archive {
  private readonly sql: Statements;
  private readonly gaps: GapStore;
  private readonly retention: Retention;
  private readonly writer: EntryWriter;
  private unwritten: Pick<Delivery, 'transitions' | 'losses'> = { transitions: [], losses: [] };
  private pause: { since: number; cause: string } | undefined;
  private isRecovered = false;
  private expiredAt = 0;

  constructor(
    database: Database,
    private readonly options: ArchiveOptions,
  ) {
    this.sql = new Statements(database);
    this.gaps = new GapStore(this.sql);
    this.retention = new Retention(this.sql, options);
    this.writer = new EntryWriter(this.sql, (cluster, bytes) =>
      this.retention.grow(cluster, bytes),
    );
  }

  /** Returns why it is paused, or ''. */
  write(entries: Entry[], { at, shards, ...delivery }: Omit<Delivery, 'detectedChanges'>): string {
    const transitions = [...this.unwritten.transitions, ...delivery.transitions].slice(
      -MOST_UNWRITTEN,
    );
    const losses = [...this.unwritten.losses, ...delivery.losses].slice(-MOST_UNWRITTEN);
    const isExpiring = at - this.expiredAt >= EXPIRY_MS;
    // Only a write of some size shows that there is room again.
    if (this.pause && entries.length === 0 && !isExpiring) {
      this.unwritten = { transitions, losses };
      return this.pause.cause;
    }
    if (isExpiring) this.expiredAt = at;
    try {
      atomically(this.sql.database, () => {
        if (!this.isRecovered) this.gaps.recover();
        if (isExpiring) this.retention.expire(at);
        this.gaps.note({ at, shards, transitions, losses: [...losses, ...this.lostUntil(at)] });
        for (const entry of entries) this.writer.write(entry);
        for (const loss of this.retention.trim()) this.gaps.noteLoss(loss);
        if (isExpiring) this.sql.database.exec('PRAGMA incremental_vacuum');
      });
      this.unwritten = { transitions: [], losses: [] };
      this.isRecovered = true;
      this.pause = undefined;
      return '';
    } catch (error) {
      this.unwritten = { transitions, losses };
      this.writer.forget();
      this.retention.forget();
      const since = this.pause?.since ?? Math.min(at, entries[0]?.at ?? at);
      this.pause = { since, cause: causeOf(error) };
      return this.pause.cause;
    }
  }

  find(question: ArchiveQuery): ArchiveResult {
    const { now, since, clusters } = question;
    const from = Math.max(since ?? 0, now - this.options.maxAgeMs);
    const lost = this.lostUntil(now).map(({ from: began, cause }) => {
      return { clusters, from: new Date(began).toISOString(), to: null, cause };
    });
    const gaps: ArchiveResult['gaps'] = [...lost, ...this.gaps.find(question, from)];
    const named = gaps.flatMap(({ kinds = [] }) => kinds);
    const definitions = findDefinitions(this.sql, named);
    return { ...findEntries(this.sql, question, from), gaps, definitions };
  }

  /** The kinds that a user may need permission for, to see some entry. */
  kinds(): string[] {
    return this.sql.all<{ kind: string }>('SELECT kind FROM guard_kinds').map(({ kind }) => kind);
  }

  objectOf(id: number, grants: Grants): string | undefined {
    return findObject(this.sql, id, grants);
  }

  /** Leaves nothing of any entry in the files. All time until now is then a gap. */
  purge(now: number): void {
    atomically(this.sql.database, () => {
      for (const table of ['details', 'entries', 'losses', 'guard_kinds'])
        this.sql.run(`DELETE FROM ${table}`);
      this.sql.run('DELETE FROM watches WHERE ended IS NOT NULL');
      this.sql.run('UPDATE watches SET began = ?', now);
    });
    this.writer.forget();
    this.retention.forget();
    this.sql.database.exec('VACUUM; PRAGMA wal_checkpoint(TRUNCATE)');
  }

  private lostUntil(to: number): Delivery['losses'] {
    if (!this.pause) return [];
    return [
      { cluster: '', from: this.pause.since, to, cause: `history was paused: ${this.pause.cause}` },
    ];
  }
}
