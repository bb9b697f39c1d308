import { createParser } from 'eventsource-parser';
import { applyDelta, type WindowDelta } from '@/lib/api/delta';
import type { WindowParameters } from '@/lib/api/requests';
import type { StreamPayload } from '@/lib/api/stream';
import type { RowWindow } from '@/lib/api/window';
import { Client, type Address } from './client';

/** Keeps windows open on one event stream and applies their deltas, as a browser tab does. */
export class Tab extends Client {
  /** In the order of the requests. Empty while the stream is broken. */
  windows: (RowWindow | undefined)[] = [];

  constructor(
    address: Address,
    private readonly requests: WindowParameters[],
    signal: AbortSignal,
  ) {
    super(address, signal);
  }

  protected async follow(): Promise<void> {
    const parser = createParser({ onEvent: ({ event, data }) => this.take(event, data) });
    const subscriptions = this.requests.map((request) => ({ topic: 'rows', request }));
    try {
      for await (const chunk of this.read('/api/stream', { subscriptions })) parser.feed(chunk);
    } finally {
      this.windows = [];
    }
  }

  private take(event: string | undefined, json: string): void {
    const { id, data } = JSON.parse(json) as StreamPayload<unknown>;
    if (event === 'failure') throw new Error(json);
    this.windows[id] =
      event === 'snapshot'
        ? (data as RowWindow)
        : applyDelta(this.windows[id]!, data as WindowDelta);
  }
}
