import { randomUUID } from 'node:crypto';
import { OPERATOR } from '@/lib/access/caller';
import type { SavedChange, SavedChanges } from '@/lib/database/saved-changes';
import { type Gather, type ScatterGather, commandPart } from '@/lib/scatter/scatter-gather';

/** How far one process's changes have been read. */
interface Cursor {
  process: string;
  upTo: number;
}

const CHANGES_AT_ONCE = 500;

/**
 * Gives every replica the same views, mutes, pauses, credentials and revocations. A change is sent
 * to the others before its request is answered, and whoever missed it asks for it later.
 */
export class SavedExchange {
  private readonly process = randomUUID();
  private readonly cursors = new Map<number, Cursor>();
  private readonly offer: Gather<SavedChange[], null>;
  private readonly ask: Gather<Cursor | null, Cursor & { changes: SavedChange[] }>;
  private spreadUpTo: number;

  constructor(
    private readonly saved: SavedChanges,
    private readonly shards: ScatterGather,
    private readonly onNews: () => void,
  ) {
    this.spreadUpTo = saved.latest;
    const parts = {
      offer: commandPart((changes: SavedChange[]) => this.take(changes)),
      since: commandPart((cursor: Cursor | null) => {
        const from = cursor?.process === this.process ? cursor.upTo : 0;
        return { process: this.process, ...saved.since(from, CHANGES_AT_ONCE) };
      }),
    };
    const ask = shards.register('saved', parts, undefined);
    this.offer = ask.offer;
    this.ask = ask.since;
  }

  /** Sends what has been changed here since the last call, if anything has. */
  async spread(): Promise<void> {
    if (!this.shards.hasPeers) return;
    const { changes, upTo } = this.saved.since(this.spreadUpTo, CHANGES_AT_ONCE);
    this.spreadUpTo = upTo;
    if (changes.length > 0) await this.offer(changes, OPERATOR);
  }

  async catchUp(): Promise<void> {
    for (let hasMore = true; hasMore;) {
      const results = await this.ask((shard) => this.cursors.get(shard) ?? null, OPERATOR);
      results.byShard.forEach((_, shard) => {
        const { changes, ...cursor } = results.partOf(shard) ?? {};
        if (!changes) return;
        this.take(changes);
        this.cursors.set(shard, cursor as Cursor);
      });
      hasMore = results.parts.some(({ changes }) => changes.length === CHANGES_AT_ONCE);
    }
  }

  private take(changes: SavedChange[]): null {
    const hadNoNews = this.spreadUpTo === this.saved.latest;
    if (this.saved.merge(changes)) this.onNews();
    if (hadNoNews) this.spreadUpTo = this.saved.latest;
    return null;
  }
}
