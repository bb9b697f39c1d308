import { isCurrent } from '@/lib/api/coverage';
import type { Feed, FeedPlan } from './feed';
import type { Contact } from './member';
import { listSome, newStatus, type Status } from './status';

/** The feeds of one kind in one cluster that each read one namespace. */
export class NamespaceFeeds {
  private readonly byName = new Map<string, Feed>();

  constructor(private readonly newFeed: (namespace: string) => Feed) {}

  get names(): string[] {
    return [...this.byName.keys()];
  }

  get all(): Feed[] {
    return [...this.byName.values()];
  }

  get isSettling(): boolean {
    return this.all.some((feed) => feed.isSettling);
  }

  /** The status of a feed that is failing, if any is. */
  get trouble(): Status | undefined {
    return this.all.find(({ status }) => ['stale', 'unreachable'].includes(status.state))?.status;
  }

  get(name: string): Feed | undefined {
    return this.byName.get(name);
  }

  /** Makes these its namespaces. The rows of others go; a feed that stays is not disturbed. */
  keep(names: readonly string[]): void {
    const wanted = new Set(names);
    for (const [name, feed] of this.byName) {
      if (wanted.has(name)) continue;
      feed.discard();
      this.byName.delete(name);
    }
    for (const name of names) if (!this.byName.has(name)) this.byName.set(name, this.newFeed(name));
  }

  ensure(contact: Contact, plan: FeedPlan, retryMs: number): void {
    for (const feed of this.byName.values()) feed.ensure(contact, plan, retryMs);
  }

  /** Ends every feed but leaves the rows, which a cluster-wide list has taken over. */
  retire(): void {
    for (const feed of this.byName.values()) feed.stop();
    this.byName.clear();
  }

  /** Its status as all that the user may read. Undefined if that is nothing. */
  asReadable(): Status | undefined {
    const readable = this.namesIn('live');
    if (readable.length === 0) return undefined;
    return withSkips(newStatus('partial', `only in ${listSome(readable, 5)}`), this.all);
  }

  /** Its status as all that the registries select. */
  asSelected(): Status {
    if (this.trouble) return this.trouble;
    const [listing] = this.namesIn('syncing');
    if (listing) return this.byName.get(listing)!.status;
    const refused = this.namesIn('forbidden');
    if (refused.length === this.byName.size) return this.all[0]!.status;
    const message = `the registries select only ${listSome(this.names.sort(), 5)}`;
    const status: Status =
      refused.length > 0
        ? newStatus('partial', `${message}; forbidden in ${listSome(refused, 5)}`)
        : { ...newStatus('partial', message), unselected: true };
    return withSkips(status, this.all);
  }

  private namesIn(state: Status['state']): string[] {
    return this.names.filter((name) => this.byName.get(name)!.status.state === state).sort();
  }
}

/** An answer that lacks an object is not complete, however current the rest is. */
export function withSkips(status: Status, feeds: Feed[]): Status {
  const reasons = feeds.flatMap((feed) => [...feed.skipped.values()]);
  if (reasons.length === 0 || !isCurrent(status.state)) return status;
  const parts = [status.message, `skipped: ${listSome(reasons)}`];
  return newStatus('partial', parts.filter(Boolean).join('; '));
}
