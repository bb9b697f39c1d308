import { Backoff, type BackoffPolicy } from '@/lib/async/backoff';
import type { Clock } from '@/lib/async/clock';
import { childController } from '@/lib/async/lifetime';
import { SourceError, toSourceError } from '@/lib/sources/source-error';
import type { EtcdClient } from './client';
import { KeyCounts, type PrefixCount } from './key-counts';
import type { Mailbox } from './mailbox';
import { rangeUnder, type StoreEvent } from './messages';
import type { StoreKey, StoreLayout } from './store-layout';

export interface WatchContext {
  client: EtcdClient;
  layout: StoreLayout;
  backoff: BackoffPolicy;
  clock: Clock;
  /** Resolves if etcd answers. It calls `startOver` first if etcd has been restored or replaced. */
  probe(): Promise<unknown>;
  /** New key counts take effect once this has resolved. */
  onKeyCounts(scope: StoreKey, keyCounts: KeyCounts, signal: AbortSignal): Promise<void>;
  /** The count already includes the event. */
  onEvent(count: PrefixCount, event: StoreEvent): void;
  onChange(): void;
}

/** Subscribers that fall behind within this time share one catch-up watch. */
const GATHER_MS = 50;

/**
 * One etcd watch for all key prefixes of a scope. It buffers no events: a subscriber that has
 * missed some is served from etcd's own history, by a second watch that ends when it has caught up.
 */
export class SharedWatch {
  /** The latest key counts. They are kept while etcd is unreachable. */
  keyCounts: KeyCounts | undefined;
  /** Why the watch is down. Undefined while it runs or first starts. */
  failure: SourceError | undefined;

  private mustRecount = true;
  private isWatching = false;
  private waiting: { resolve(keyCounts: KeyCounts): void; reject(error: Error): void }[] = [];
  private readonly current = new Subscribers();
  private behind = new Subscribers();
  private catchingUp: Subscribers | undefined;
  private attempt: AbortController | undefined;
  private backingOff: AbortController | undefined;

  constructor(
    private readonly scope: StoreKey,
    private readonly context: WatchContext,
    private readonly signal: AbortSignal,
  ) {
    void this.run();
  }

  /** Resolves at once while the watch runs, and otherwise settles with the next attempt. */
  ready(): Promise<KeyCounts> {
    if (this.isWatching) return Promise.resolve(this.keyCounts!);
    return new Promise((resolve, reject) => this.waiting.push({ resolve, reject }));
  }

  /** Call it after `ready`. Returns a function that unsubscribes. */
  subscribe(subscriber: Subscriber): () => void {
    if (!this.isWatching) throw this.failure ?? new SourceError('unreachable', 'connection lost');
    if (subscriber.revision < this.keyCounts!.floor) {
      throw new SourceError('expired', 'the watch of etcd began after its last list');
    }
    if (this.isCurrent(subscriber)) {
      this.current.add(subscriber);
    } else {
      this.behind.add(subscriber);
      if (!this.catchingUp) void this.catchUp(this.attempt!.signal);
    }
    return () => {
      for (const group of this.groups) group.delete(subscriber);
    };
  }

  /** Makes the subscribers of one key prefix list again. */
  expire(prefix: StoreKey, cause: string): void {
    for (const { mailbox } of this.groups.flatMap((group) => group.of(prefix))) {
      mailbox.close(new SourceError('expired', cause));
    }
  }

  /** Discards the key counts and all revisions, after etcd has been restored or replaced. */
  startOver(): void {
    this.mustRecount = true;
    this.attempt?.abort(new SourceError('expired', 'etcd has been restored or replaced'));
  }

  retryNow(): void {
    this.backingOff?.abort();
  }

  private get groups(): Subscribers[] {
    return [this.current, this.behind, ...(this.catchingUp ? [this.catchingUp] : [])];
  }

  private isCurrent({ prefix, revision }: Subscriber): boolean {
    return (this.keyCounts!.byPrefix.get(prefix)?.changedAt ?? 0) <= revision;
  }

  private async run(): Promise<void> {
    const backoff = new Backoff(this.context.backoff, this.context.clock);
    while (!this.signal.aborted) {
      const attempt = (this.attempt = childController(this.signal));
      const thrown = await this.follow(attempt.signal).catch((error: unknown) => error);
      const error = toSourceError(attempt.signal.reason ?? thrown);
      attempt.abort();
      this.isWatching = false;
      const delay = backoff.next();
      const isRoutine = error.code === 'expired' && !backoff.isRepeating;
      this.mustRecount ||= error.code === 'expired';
      this.current.advance(this.keyCounts?.revision ?? 0);
      for (const group of this.groups) group.fail(error);
      if (isRoutine) continue;
      for (const { reject } of this.waiting.splice(0)) reject(error);
      this.failure = error;
      this.context.onChange();
      this.backingOff = childController(this.signal);
      await this.context.clock.sleep(delay, this.backingOff.signal);
      this.backingOff.abort();
    }
  }

  /** Ends only by throwing. */
  private async follow(signal: AbortSignal): Promise<void> {
    const { client, layout, probe, onKeyCounts, onEvent, onChange } = this.context;
    await probe();
    if (this.mustRecount) {
      const taken = await KeyCounts.take(client, layout, this.scope, signal);
      await onKeyCounts(this.scope, taken, signal);
      signal.throwIfAborted();
      this.keyCounts = taken;
      this.mustRecount = false;
    }
    const keyCounts = this.keyCounts!;
    for await (const progress of client.watch(rangeUnder(this.scope), keyCounts.revision, signal)) {
      signal.throwIfAborted();
      if (!this.isWatching) {
        this.isWatching = true;
        this.failure = undefined;
        for (const { resolve } of this.waiting.splice(0)) resolve(keyCounts);
        onChange();
      }
      const delivered = this.current.deliver(progress.events, (event) => {
        const count = keyCounts.count(event);
        if (count) onEvent(count, event);
        return count?.prefix;
      });
      keyCounts.advance(progress.revision);
      await delivered;
    }
  }

  private async catchUp(signal: AbortSignal): Promise<void> {
    const { client, layout } = this.context;
    const group = (this.catchingUp = this.behind);
    await this.context.clock.sleep(GATHER_MS, signal);
    this.behind = new Subscribers();
    const after = group.all().reduce((least, one) => Math.min(least, one.revision), Infinity);
    try {
      const history = group.isEmpty ? [] : client.watch(rangeUnder(this.scope), after, signal);
      for await (const { events } of history) {
        await group.deliver(events, ({ key }) => layout.parsePrefix(key)?.prefix);
        for (const subscriber of group.all().filter((one) => this.isCurrent(one))) {
          group.delete(subscriber);
          this.current.add(subscriber);
        }
        if (group.isEmpty) break;
      }
    } catch (error) {
      group.fail(toSourceError(error));
    }
    this.catchingUp = undefined;
    if (!this.behind.isEmpty) void this.catchUp(this.attempt!.signal);
  }
}

/** One source's watch of one key prefix. */
export interface Subscriber {
  prefix: StoreKey;
  /** It has been given every change up to this revision. */
  revision: number;
  mailbox: Mailbox<StoreEvent>;
}

/** The subscribers of one stream of events. */
class Subscribers {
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
   * Gives each subscriber the events that it lacks, synchronously. The promise waits for slow
   * readers. `prefixOf` is called once for each event, in order.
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

  /** Records that every subscriber has all changes up to this revision. */
  advance(revision: number): void {
    for (const one of this.all()) one.revision = Math.max(one.revision, revision);
  }

  fail(error: Error): void {
    for (const { mailbox } of this.all()) mailbox.close(error);
    this.byPrefix.clear();
  }
}
