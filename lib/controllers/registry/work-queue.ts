import { Backoff, type BackoffPolicy } from '@/lib/async/backoff';
import type { Clock } from '@/lib/async/clock';
import { Timer } from '@/lib/async/timer';
import { PermanentError } from '@/lib/controllers/definition';

export interface QueueOptions<Key> {
  idOf(key: Key): string;
  work(key: Key): Promise<void>;
  /** After each piece of work, with its error if it failed. */
  onDone(key: Key, failure?: { error: unknown }): void;
  workers: number;
  backoff: BackoffPolicy;
  clock: Clock;
  signal: AbortSignal;
}

interface Failing<Key> {
  key: Key;
  error: unknown;
  backoff: Backoff;
  retry: Timer;
}

/**
 * A queue of keys, like client-go's workqueue. A key that is added twice is processed once. A key
 * that is added while it is being processed is processed again afterwards, never concurrently. A
 * failure is retried with a backoff for that key, unless it is a PermanentError. Adding the key
 * ends its backoff early.
 */
export class WorkQueue<Key> {
  /** In the order of arrival. */
  private readonly waiting = new Map<string, Key>();
  private readonly running = new Set<string>();
  private readonly again = new Map<string, Key>();
  private readonly failing = new Map<string, Failing<Key>>();

  constructor(private readonly options: QueueOptions<Key>) {}

  /** Keys that wait for a worker or for a retry. */
  get depth(): number {
    const retries = [...this.failing.values()].filter(({ retry }) => retry.isSet).length;
    return this.waiting.size + this.again.size + retries;
  }

  get failingKeys(): number {
    return this.failing.size;
  }

  /** The key that has been failing for longest, with its error. */
  get someFailure(): { key: Key; error: unknown } | undefined {
    return this.failing.values().next().value;
  }

  /** True if no key is waiting or being worked on. Retries do not count. */
  get isIdle(): boolean {
    return this.waiting.size + this.running.size === 0;
  }

  add(key: Key): void {
    const id = this.options.idOf(key);
    this.failing.get(id)?.retry.clear();
    (this.running.has(id) ? this.again : this.waiting).set(id, key);
    this.fill();
  }

  private fill(): void {
    for (const [id, key] of this.waiting) {
      if (this.running.size >= this.options.workers || this.options.signal.aborted) return;
      this.waiting.delete(id);
      this.running.add(id);
      void this.perform(id, key);
    }
  }

  private async perform(id: string, key: Key): Promise<void> {
    const { work, onDone, signal } = this.options;
    const failure = await Promise.resolve(key)
      .then(work)
      .then(
        () => undefined,
        (error: unknown) => ({ error }),
      );
    if (signal.aborted) return;
    this.running.delete(id);
    if (failure) this.noteFailure(id, key, failure.error);
    else this.failing.delete(id);
    if (this.again.delete(id)) this.add(key);
    else this.fill();
    onDone(key, failure);
  }

  private noteFailure(id: string, key: Key, error: unknown): void {
    const { backoff: policy, clock, signal } = this.options;
    const backoff = this.failing.get(id)?.backoff ?? new Backoff(policy, clock);
    const retry = new Timer(clock, signal, () => this.add(key));
    if (!(error instanceof PermanentError)) retry.set(backoff.next());
    this.failing.set(id, { key, error, backoff, retry });
  }
}
