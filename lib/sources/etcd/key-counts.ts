import type { EtcdClient } from './client';
import { rangeUnder, type StoreEvent } from './messages';
import type { KeyPrefix, StoreKey, StoreLayout } from './store-layout';

export interface PrefixCount extends KeyPrefix {
  keys: number;
  /** The revision of its last change since the census was taken, or 0. */
  changedAt: number;
}

/** etcd counts the whole rest of a range for each page, so few large pages are the cheaper. */
const KEYS_PER_PAGE = 10_000;

/** Emptied shelves are remembered for the watches that have yet to learn of it. */
const MOST_EMPTY = 100_000;

/** How many keys each shelf under one prefix has, exactly, at one revision. */
export class KeyCounts {
  readonly byPrefix = new Map<StoreKey, PrefixCount>();
  /** Of changes up to this revision it knows nothing. */
  floor: number;
  private emptied = 0;

  private constructor(
    private readonly layout: StoreLayout,
    public revision: number,
  ) {
    this.floor = revision;
  }

  /** Reads keys alone, in pages at one revision. */
  static async take(
    client: EtcdClient,
    layout: StoreLayout,
    scope: StoreKey,
    signal: AbortSignal,
  ): Promise<KeyCounts> {
    const range = rangeUnder(scope);
    let census: KeyCounts | undefined;
    for (;;) {
      const options = { limit: KEYS_PER_PAGE, keysOnly: true, revision: census?.revision };
      const { revision, ranges } = await client.range([range], options, signal);
      const { entries, hasMore } = ranges[0]!;
      census ??= new KeyCounts(layout, revision);
      for (const { key } of entries) {
        const tally = census.tallyOf(key);
        if (tally) tally.keys++;
      }
      if (!hasMore) return census;
      range[0] = `${entries.at(-1)!.key}\0`;
    }
  }

  /** Counts the next event, and returns its shelf. */
  count({ type, key, revision }: StoreEvent): PrefixCount | undefined {
    const tally = this.tallyOf(key);
    if (!tally) return undefined;
    tally.changedAt = revision;
    if (type === 'ADDED') tally.keys++;
    if (type === 'DELETED' && --tally.keys === 0) this.emptied++;
    return tally;
  }

  /** Every event up to this revision has been counted. */
  advance(revision: number): void {
    this.revision = revision;
    if (this.emptied < MOST_EMPTY) return;
    this.emptied = 0;
    const empty = [...this.byPrefix.values()].filter(({ keys }) => keys === 0);
    if (empty.length < MOST_EMPTY) return;
    for (const { prefix } of empty) this.byPrefix.delete(prefix);
    this.floor = revision;
  }

  private tallyOf(key: StoreKey): PrefixCount | undefined {
    const shelf = this.layout.parsePrefix(key);
    if (!shelf) return undefined;
    const known = this.byPrefix.get(shelf.prefix);
    if (known) return known;
    const tally = { ...shelf, keys: 0, changedAt: 0 };
    this.byPrefix.set(shelf.prefix, tally);
    return tally;
  }
}
