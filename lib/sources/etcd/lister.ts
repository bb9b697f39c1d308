import type { Clock } from '@/lib/async/clock';
import { toSourceError } from '@/lib/sources/source-error';
import type { EtcdClient } from './client';
import type { KeyCounts } from './key-counts';
import { Mailbox } from './mailbox';
import type { Entry } from './messages';
import { planReads, runRead, type RangeRead } from './range-plan';
import type { StoreKey, StoreLayout } from './store-layout';

/** A list of one key prefix. `revision` is set before the mailbox closes. */
export interface Listing {
  mailbox: Mailbox<Entry>;
  revision: number;
}

type Listings = Map<StoreKey, Listing[]>;

/** Informers open in bursts, and those of one burst share their requests. */
const GATHER_MS = 30;

/** One page is decoded while the next are on their way. */
const CONCURRENT_READS = 3;

/** Answers many lists, each of one cluster's kind, with few requests. */
export class Lister {
  private readonly unplanned = new Map<KeyCounts, Listings>();
  /** Last in, first out, so that a new informer does not wait for the entire initial sync. */
  private queue: { read: RangeRead; listings: Listings }[] = [];
  private running = 0;

  constructor(
    private readonly client: EtcdClient,
    private readonly layout: StoreLayout,
    private readonly clock: Clock,
    private readonly signal: AbortSignal,
  ) {}

  list(keyCounts: KeyCounts, prefix: StoreKey): Listing {
    const listing = { mailbox: new Mailbox<Entry>(), revision: 0 };
    if (this.unplanned.size === 0) this.clock.after(GATHER_MS, this.signal, () => this.plan());
    const listings: Listings = this.unplanned.get(keyCounts) ?? new Map();
    this.unplanned.set(keyCounts, listings.set(prefix, [...(listings.get(prefix) ?? []), listing]));
    return listing;
  }

  private plan(): void {
    for (const [keyCounts, listings] of this.unplanned) {
      for (const [prefix, all] of listings) {
        if (!keyCounts.byPrefix.get(prefix)?.keys) finish(all, keyCounts.revision);
      }
      const reads = planReads(keyCounts, new Set(listings.keys())).reverse();
      this.queue = this.queue.concat(reads.map((read) => ({ read, listings })));
    }
    this.unplanned.clear();
    while (this.running < Math.min(CONCURRENT_READS, this.queue.length + this.running)) {
      void this.work();
    }
  }

  private async work(): Promise<void> {
    this.running++;
    for (let next = this.queue.pop(); next; next = this.queue.pop()) {
      const { read, listings } = next;
      const own = new Map(read.prefixes.map((prefix) => [prefix, listings.get(prefix)!]));
      const all = [...own.values()].flat();
      await this.run(read, own, all).catch((error: unknown) => {
        for (const { mailbox } of all) mailbox.close(toSourceError(error));
      });
    }
    this.running--;
  }

  private async run(read: RangeRead, listings: Listings, all: Listing[]): Promise<void> {
    const isAbandoned = (): boolean => all.every(({ mailbox }) => mailbox.isClosed);
    if (isAbandoned()) return;
    let revision = 0;
    for await (const page of runRead(this.client, read, undefined, this.signal)) {
      revision = page.revision;
      const shares = new Map(read.prefixes.map((prefix): [StoreKey, Entry[]] => [prefix, []]));
      for (const entry of page.entries) {
        shares.get(this.layout.parsePrefix(entry.key)?.prefix ?? '')?.push(entry);
      }
      await Promise.all(
        [...shares].flatMap(([prefix, entries]) =>
          listings.get(prefix)!.map(({ mailbox }) => mailbox.put(entries)),
        ),
      );
      if (isAbandoned()) return;
    }
    finish(all, revision);
  }
}

function finish(listings: Listing[], revision: number): void {
  for (const listing of listings) {
    listing.revision = revision;
    listing.mailbox.close();
  }
}
