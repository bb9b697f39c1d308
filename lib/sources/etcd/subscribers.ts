import type { Mailbox } from './mailbox';
import type { StoreEvent } from './messages';
import type { StoreKey } from './store-layout';

/** One source's watch of one shelf. */
export interface Subscriber {
  prefix: StoreKey;
  /** It has been given every change up to this revision. */
  revision: number;
  mailbox: Mailbox<StoreEvent>;
}

/** The subscribers of one stream of events. */
export class Subscribers {
  private readonly byPrefix = new Map<StoreKey, Set<Subscriber>>();

  get isEmpty(): boolean {
    return this.byPrefix.size === 0;
  }

  all(): Subscriber[] {
    return [...this.byPrefix.values()].flatMap((some) => [...some]);
  }

  of(prefix: StoreKey): Subscriber[] {
    return [...(this.byPrefix.get(prefix) ?? [])];
  }

  add(subscriber: Subscriber): void {
    const { prefix } = subscriber;
    this.byPrefix.set(prefix, (this.byPrefix.get(prefix) ?? new Set()).add(subscriber));
  }

  delete(subscriber: Subscriber): void {
    const some = this.byPrefix.get(subscriber.prefix);
    if (some?.delete(subscriber) && some.size === 0) this.byPrefix.delete(subscriber.prefix);
  }

  /**
   * Gives each, at once, the events that it lacks. The promise waits for any that has fallen behind.
   * `prefixOf` is called once for each event, in order.
   */
  deliver(
    events: StoreEvent[],
    prefixOf: (event: StoreEvent) => StoreKey | undefined,
  ): Promise<unknown> {
    const shares = new Map<Subscriber, StoreEvent[]>();
    for (const event of events) {
      for (const subscriber of this.byPrefix.get(prefixOf(event) ?? '') ?? []) {
        if (event.revision <= subscriber.revision) continue;
        if (!shares.get(subscriber)?.push(event)) shares.set(subscriber, [event]);
      }
    }
    return Promise.all(
      [...shares].map(([subscriber, share]) => {
        subscriber.revision = share.at(-1)!.revision;
        return subscriber.mailbox.put(share);
      }),
    );
  }

  /** None of them lacks a change up to this revision. */
  advance(revision: number): void {
    for (const one of this.all()) one.revision = Math.max(one.revision, revision);
  }

  fail(error: Error): void {
    for (const { mailbox } of this.all()) mailbox.close(error);
    this.byPrefix.clear();
  }
}
