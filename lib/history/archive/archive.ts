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
import { EntryWriter, FOLD_MS } from './entries';
import { EntryIndex } from './entry-index';
import { findDefinitions, findEntries, findObject, findOwnedKinds } from './find';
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
  private index: EntryIndex;
  private unwritten: Pick<Delivery, 'transitions' | 'losses'> = { transitions: [], losses: [] };
  private pause: { since: number; cause: string } | undefined;
  private isRecovered = false;
  private expiredAt = 0;
  /** SQLite's `data_version` at the last read, which only other processes change. */
  private lastRead: { version: number; at: number };

  constructor(
    database: Database,
    private readonly options: ArchiveOptions,
  ) {
    this.sql = new Statements(database);
    this.gaps = new GapStore(this.sql);
    this.index = new EntryIndex(this.sql);
    this.lastRead = { version: this.dataVersion, at: Date.now() };
    const invalidate = (id: number): void => this.index.invalidate(id);
    this.retention = new Retention(this.sql, options, invalidate);
    this.writer = new EntryWriter(
      this.sql,
      (cluster, bytes) => this.retention.grow(cluster, bytes),
      invalidate,
    );
  }

  /** Does a little of what the next read would have to wait for, and says whether there is more. */
  prepareReads(): boolean {
    return this.index.catchUp();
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
        if (isExpiring && this.retention.expire(at).hasExpiredWatches) this.gaps.forget();
        this.gaps.note({ at, shards, transitions, losses: [...losses, ...this.lostUntil(at)] });
        this.writer.write(entries, at);
        for (const loss of this.retention.trim()) this.gaps.noteLoss(loss);
        if (isExpiring) this.sql.database.exec('PRAGMA incremental_vacuum');
      });
      if (isExpiring) this.index.expire(at - this.options.maxAgeMs);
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
    const { now, since, clusters, workload } = question;
    const index = this.currentIndex();
    const from = Math.max(since ?? 0, now - this.options.maxAgeMs);
    const lost = this.lostUntil(now).map(({ from: began, cause }) => {
      return { clusters, from: new Date(began).toISOString(), to: null, cause };
    });
    const ownedKinds = workload ? findOwnedKinds(index, workload) : new Set<string>();
    const gaps: ArchiveResult['gaps'] = [...lost, ...this.gaps.find(question, from, ownedKinds)];
    const named = gaps.flatMap(({ kinds = [] }) => kinds);
    const definitions = findDefinitions(index, named);
    return { ...findEntries(this.sql, index, question, from), gaps, definitions };
  }

  /** The kinds that a user may need permission for, to see some entry. */
  kinds(): string[] {
    return this.sql.all<{ kind: string }>('SELECT kind FROM guard_kinds').map(({ kind }) => kind);
  }

  objectOf(id: number, grants: Grants): string | undefined {
    return findObject(this.sql, this.currentIndex(), id, grants);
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
    this.gaps.forget();
    this.index = new EntryIndex(this.sql);
    this.sql.database.exec('VACUUM; PRAGMA wal_checkpoint(TRUNCATE)');
  }

  private currentIndex(): EntryIndex {
    const { version, at } = this.lastRead;
    this.lastRead = { version: this.dataVersion, at: Date.now() };
    while (this.index.catchUp());
    if (version !== this.lastRead.version) this.followOtherProcess(at);
    return this.index;
  }

  /** Another Fleetglass with the same folder may have merged repeats, or changed anything else. */
  private followOtherProcess(since: number): void {
    this.gaps.forget();
    const repeats = 'SELECT id FROM entries WHERE at >= ? AND count > 1';
    for (const { id } of this.sql.all<{ id: number }>(repeats, since - FOLD_MS))
      this.index.invalidate(id);
    while (this.index.catchUp());
    const horizon = Date.now() - this.options.maxAgeMs;
    const counted = 'SELECT count(*) AS count FROM entries WHERE at >= ?';
    const { count } = this.sql.all<{ count: number }>(counted, horizon)[0]!;
    if (count >= this.index.since(horizon).length) return;
    this.index = new EntryIndex(this.sql);
    while (this.index.catchUp());
  }

  private get dataVersion(): number {
    return this.sql.all<{ data_version: number }>('PRAGMA data_version')[0]!.data_version;
  }

  private lostUntil(to: number): Delivery['losses'] {
    if (!this.pause) return [];
    return [
      { cluster: '', from: this.pause.since, to, cause: `history was paused: ${this.pause.cause}` },
    ];
  }
}
