import type { ArchiveOptions, Loss } from '@/lib/history/protocol';
import type { Statements } from './statements';

const ENTRIES_AT_ONCE = 200;

/**
 * Trimming frees this share of the limit, so that it need not start again with the next write, but
 * no more than it can while a read waits.
 */
const FREED_SHARE = 0.05;
const MOST_FREED_BYTES = 500_000;

const TRIMMED = 'some entries were dropped to keep history within its size';

/** Keeps history within its age and its size. */
export class Retention {
  private usage: Map<string, number> | undefined;

  constructor(
    private readonly sql: Statements,
    private readonly options: ArchiveOptions,
    private readonly onDrop: (id: number) => void,
  ) {}

  grow(cluster: string, bytes: number): void {
    this.usage?.set(cluster, (this.usage.get(cluster) ?? 0) + bytes);
  }

  /** The counts are made afresh when they are next needed. */
  forget(): void {
    this.usage = undefined;
  }

  expire(now: number): { hasExpiredWatches: boolean } {
    const horizon = now - this.options.maxAgeMs;
    const old =
      'SELECT cluster, sum(bytes) AS bytes FROM entries INDEXED BY entries_by_time WHERE at < ? GROUP BY cluster';
    for (const { cluster, bytes } of this.sql.all<Usage>(old, horizon)) this.grow(cluster, -bytes);
    this.sql.run('DELETE FROM entries WHERE at < ?', horizon);
    this.sql.run('DELETE FROM losses WHERE ended < ?', horizon);
    const { changes } = this.sql.run('DELETE FROM watches WHERE ended < ?', horizon);
    return { hasExpiredWatches: changes > 0 };
  }

  /**
   * Entries are dropped from the cluster that takes most room, so a noisy one pushes out only its
   * own.
   */
  trim(): Loss[] {
    const losses: Loss[] = [];
    const { maxBytes } = this.options;
    if (this.usedBytes <= maxBytes) return losses;
    const wanted = maxBytes - Math.min(maxBytes * FREED_SHARE, MOST_FREED_BYTES);
    this.usage ??= new Map(
      this.sql
        .all<Usage>('SELECT cluster, sum(bytes) AS bytes FROM entries GROUP BY cluster')
        .map(({ cluster, bytes }) => [cluster, bytes]),
    );
    for (let excess; (excess = this.usedBytes - wanted) > 0;) {
      const [largest] = [...this.usage].sort((a, b) => b[1] - a[1]);
      if (!largest) break;
      const loss = this.dropLeast(largest[0], excess);
      if (loss) losses.push(loss);
      else this.usage.delete(largest[0]);
    }
    return losses;
  }

  private dropLeast(cluster: string, wanted: number): Loss | undefined {
    const least = 'SELECT id, at, bytes FROM entries WHERE cluster = ? ORDER BY worth, at LIMIT ?';
    const loss = { cluster, from: Infinity, to: 0, cause: TRIMMED };
    let freed = 0;
    for (const { id, at, bytes } of this.sql.all<Sized>(least, cluster, ENTRIES_AT_ONCE)) {
      this.sql.run('DELETE FROM entries WHERE id = ?', id);
      this.onDrop(id);
      loss.from = Math.min(loss.from, at);
      loss.to = Math.max(loss.to, at);
      if ((freed += bytes) >= wanted) break;
    }
    this.grow(cluster, -freed);
    return freed > 0 ? loss : undefined;
  }

  private get usedBytes(): number {
    const query = `SELECT (page_count - freelist_count) * page_size AS bytes
      FROM pragma_page_count, pragma_freelist_count, pragma_page_size`;
    return this.sql.all<{ bytes: number }>(query)[0]!.bytes;
  }
}

type Usage = { cluster: string; bytes: number };
type Sized = Record<'id' | 'at' | 'bytes', number>;
