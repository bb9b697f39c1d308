import { onAbort } from '@/lib/async/lifetime';

/** A queue from a shared watch or list to one reader. */
export class Mailbox<Item> {
  private items: Item[] = [];
  private ending: { error?: unknown } | undefined;
  private wakeReader: (() => void) | undefined;
  private wakeWriters: (() => void)[] = [];

  get isClosed(): boolean {
    return this.ending !== undefined;
  }

  /** Returns a promise if earlier items are still unread. Waiting for it keeps the box bounded. */
  put(items: Item[]): Promise<void> | undefined {
    if (this.ending) return undefined;
    const isBehind = this.items.length > 0;
    this.items = this.items.concat(items);
    this.wakeReader?.();
    return isBehind ? new Promise((resolve) => this.wakeWriters.push(resolve)) : undefined;
  }

  /** The reader gets what has been put, and then the error, if there is one. */
  close(error?: unknown): void {
    this.ending ??= { error };
    this.wakeReader?.();
    this.releaseWriters();
  }

  /** Each iteration yields all items that have arrived since the last. */
  async *read(signal: AbortSignal): AsyncGenerator<Item[]> {
    const forget = onAbort(signal, () => this.close());
    try {
      for (;;) {
        signal.throwIfAborted();
        if (this.items.length > 0) {
          this.releaseWriters();
          yield this.items.splice(0);
        } else if (this.ending?.error) {
          throw this.ending.error;
        } else if (this.ending) {
          return;
        } else {
          await new Promise<void>((resolve) => (this.wakeReader = resolve));
        }
      }
    } finally {
      forget();
      this.close();
    }
  }

  private releaseWriters(): void {
    for (const wake of this.wakeWriters.splice(0)) wake();
  }
}
