import type { Clock } from '@/lib/async/clock';
import { toSourceError } from '@/lib/sources/source-error';
import type { EtcdClient } from './client';
import type { KeyCounts } from './key-counts';
import { Mailbox } from './mailbox';
import type { Entry } from './messages';
import { planReads, runRead, type RangeRead } from './range-plan';
import type { StoreKey, StoreLayout } from './store-layout';

/** A list of one shelf. `revision` is set before the mailbox closes. */
export interface Listing {
  mailbox: Mailbox<Entry>;
  revision: number;
}

type Listings = Map<StoreKey, Listing[]>;

/** Informers open in bursts, and those of one burst share their requests. */
const GATHER_MS = 30;

/** One page is decoded while the next are on their way. */
const ERRANDS_AT_ONCE = 3;

/** Answers many lists, each of one cluster's kind, with few requests. */
export class Lister {
  private readonly results = new Map<KeyCounts, Listings>();
  /** The last goes first, so that a newcomer does not wait for the whole first sync. */
  private queue: { errand: RangeRead; listings: Listings }[] = [];
  private running = 0;

  constructor(
    private readonly client: EtcdClient,
    private readonly layout: StoreLayout,
    private readonly clock: Clock,
    private readonly signal: AbortSignal,
  ) {}

  list(census: KeyCounts, prefix: StoreKey): Listing {
    const listing = { mailbox: new Mailbox<Entry>(), revision: 0 };
    if (this.results.size === 0) this.clock.after(GATHER_MS, this.signal, () => this.plan());
    const listings: Listings = this.results.get(census) ?? new Map();
    this.results.set(census, listings.set(prefix, [...(listings.get(prefix) ?? []), listing]));
    return listing;
  }

  private plan(): void {
    for (const [census, listings] of this.results) {
      for (const [prefix, all] of listings) {
        if (!census.byPrefix.get(prefix)?.keys) finish(all, census.revision);
      }
      const errands = planReads(census, new Set(listings.keys())).reverse();
      this.queue = this.queue.concat(errands.map((errand) => ({ errand, listings })));
    }
    this.results.clear();
    while (this.running < Math.min(ERRANDS_AT_ONCE, this.queue.length + this.running)) {
      void this.work();
    }
  }

  private async work(): Promise<void> {
    this.running++;
    for (let next = this.queue.pop(); next; next = this.queue.pop()) {
      const { errand, listings } = next;
      const own = new Map(errand.prefixes.map((prefix) => [prefix, listings.get(prefix)!]));
      const all = [...own.values()].flat();
      await this.run(errand, own, all).catch((error: unknown) => {
        for (const { mailbox } of all) mailbox.close(toSourceError(error));
      });
    }
    this.running--;
  }

  private async run(errand: RangeRead, listings: Listings, all: Listing[]): Promise<void> {
    const isAbandoned = (): boolean => all.every(({ mailbox }) => mailbox.isClosed);
    if (isAbandoned()) return;
    let revision = 0;
    for await (const page of runRead(this.client, errand, undefined, this.signal)) {
      revision = page.revision;
      const shares = new Map(errand.prefixes.map((prefix): [StoreKey, Entry[]] => [prefix, []]));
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
