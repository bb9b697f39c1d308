import type { EtcdClient } from './client';
import { rangeUnder, type StoreEvent } from './messages';
import type { KeyPrefix, StoreKey, StoreLayout } from './store-layout';

export interface PrefixCount extends KeyPrefix {
  keys: number;
  /** The revision of the last change under the prefix since the keys were counted, or 0. */
  changedAt: number;
}

/**
 * For each page etcd counts all remaining keys of the range, so a few large pages cost the least.
 */
const KEYS_PER_PAGE = 10_000;

/** How many emptied prefixes are remembered, for watches that have not yet seen the deletions. */
const MAX_EMPTY_PREFIXES = 100_000;

/** The exact number of keys under each key prefix of one scope, at one revision. */
export class KeyCounts {
  readonly byPrefix = new Map<StoreKey, PrefixCount>();
  /** `changedAt` says nothing about changes up to this revision. */
  floor: number;
  private emptied = 0;

  private constructor(
    private readonly layout: StoreLayout,
    public revision: number,
  ) {
    this.floor = revision;
  }

  /** Reads the keys without their values, in pages at one revision. */
  static async take(
    client: EtcdClient,
    layout: StoreLayout,
    scope: StoreKey,
    signal: AbortSignal,
  ): Promise<KeyCounts> {
    const range = rangeUnder(scope);
    let keyCounts: KeyCounts | undefined;
    for (;;) {
      const options = { limit: KEYS_PER_PAGE, keysOnly: true, revision: keyCounts?.revision };
      const { revision, ranges } = await client.range([range], options, signal);
      const { entries, hasMore } = ranges[0]!;
      keyCounts ??= new KeyCounts(layout, revision);
      for (const { key } of entries) {
        const count = keyCounts.countOf(key);
        if (count) count.keys++;
      }
      if (!hasMore) return keyCounts;
      range[0] = `${entries.at(-1)!.key}\0`;
    }
  }

  /** Counts the next event, and returns the count of its key prefix. */
  count({ type, key, revision }: StoreEvent): PrefixCount | undefined {
    const count = this.countOf(key);
    if (!count) return undefined;
    count.changedAt = revision;
    if (type === 'ADDED') count.keys++;
    if (type === 'DELETED' && --count.keys === 0) this.emptied++;
    return count;
  }

  /** Every event up to this revision has been counted. */
  advance(revision: number): void {
    this.revision = revision;
    if (this.emptied < MAX_EMPTY_PREFIXES) return;
    this.emptied = 0;
    const empty = [...this.byPrefix.values()].filter(({ keys }) => keys === 0);
    if (empty.length < MAX_EMPTY_PREFIXES) return;
    for (const { prefix } of empty) this.byPrefix.delete(prefix);
    this.floor = revision;
  }

  private countOf(key: StoreKey): PrefixCount | undefined {
    const keyPrefix = this.layout.parsePrefix(key);
    if (!keyPrefix) return undefined;
    const known = this.byPrefix.get(keyPrefix.prefix);
    if (known) return known;
    const count = { ...keyPrefix, keys: 0, changedAt: 0 };
    this.byPrefix.set(keyPrefix.prefix, count);
    return count;
  }
}
