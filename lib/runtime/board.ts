import { onAbort, repeat } from '@/lib/sources/lifetime';

/** A value that is read at intervals for all who follow it, and not at all when nobody does. */
export abstract class Board<Value> {
  private readonly listeners = new Set<(value: Value) => void>();

  constructor(intervalMs: number, signal: AbortSignal) {
    repeat(intervalMs, signal, () => {
      if (this.listeners.size === 0) return;
      const value = this.current;
      for (const listener of this.listeners) listener(value);
    });
  }

  abstract get current(): Value;

  subscribe(listener: (value: Value) => void, signal: AbortSignal): void {
    this.listeners.add(listener);
    onAbort(signal, () => this.listeners.delete(listener));
    listener(this.current);
  }
}

/** Gives the same object for as long as it says the same, so that streams send only changes. */
export class PolledBoard<Value> extends Board<Value> {
  private known: { value: Value; text: string } | undefined;

  constructor(
    private readonly read: () => Value,
    intervalMs: number,
    signal: AbortSignal,
  ) {
    super(intervalMs, signal);
  }

  get current(): Value {
    const value = this.read();
    const text = JSON.stringify(value);
    if (this.known?.text !== text) this.known = { value, text };
    return this.known.value;
  }
}
