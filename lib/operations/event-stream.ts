import { diffWindows } from '@/lib/api/delta';
import { diffJson } from '@/lib/api/patch';
import { HEARTBEAT_MS, type SubscriptionEvent } from '@/lib/api/stream';
import { isWindow } from '@/lib/api/window';
import type { Clock } from '@/lib/async/clock';
import { onAbort } from '@/lib/async/lifetime';
import type { Sink } from './operation';

/** An event whose data is JSON already, since many streams send the same one. */
interface Encoded {
  event: SubscriptionEvent['event'];
  json: string;
}

export interface EventStreamOptions {
  /** Each event's data says which subscription it belongs to. */
  isMultiplexed?: boolean;
  sendsPatches?: boolean;
}

/** Nothing more is written while this much waits for the reader. */
const BUFFER_BYTES = 64 * 1024;

/** A reader that takes nothing for this many heartbeats is closed. */
const STALLED_HEARTBEATS = 6;

const encoder = new TextEncoder();

/**
 * Server-sent events for some subscriptions. It queues no events: it remembers what each
 * subscription last sent, and when the reader has room it sends the difference to the present.
 * So a slow reader costs bounded memory, skips frames, and never sees a gap.
 */
export class EventStream {
  readonly body: ReadableStream<Uint8Array>;
  private controller!: ReadableStreamDefaultController<Uint8Array>;
  private readonly sent = new Map<number, object>();
  private readonly due = new Map<number, object>();
  private isOpen = true;

  constructor(
    private readonly options: EventStreamOptions,
    clock: Clock,
    private readonly lifetime: AbortController,
  ) {
    this.body = new ReadableStream<Uint8Array>(
      {
        start: (controller) => void (this.controller = controller),
        pull: () => this.flush(),
        cancel: () => {
          this.isOpen = false;
          lifetime.abort();
        },
      },
      new ByteLengthQueuingStrategy({ highWaterMark: BUFFER_BYTES }),
    );
    // Headers leave with the first chunk.
    this.write(': open\n\n');
    onAbort(lifetime.signal, () => {
      if (this.isOpen) this.controller.close();
      this.isOpen = false;
    });

    let missed = 0;
    clock.every(HEARTBEAT_MS, lifetime.signal, () => {
      missed = this.hasRoom ? 0 : missed + 1;
      if (missed === 0) this.write(': heartbeat\n\n');
      else if (missed >= STALLED_HEARTBEATS) lifetime.abort();
    });
  }

  /** Where the subscription with this place in the request sends its events. */
  sink(id: number): Sink {
    return {
      update: (value) => {
        this.due.set(id, value);
        this.flush();
      },
      append: (batch) => this.send(id, { event: 'lines', json: JSON.stringify(batch) }),
      hasRoom: () => this.hasRoom,
      fail: (error) => {
        this.due.delete(id);
        this.send(id, { event: 'failure', json: JSON.stringify(error) });
        if (!this.options.isMultiplexed) this.lifetime.abort();
      },
    };
  }

  private get hasRoom(): boolean {
    return this.isOpen && (this.controller.desiredSize ?? 0) > 0;
  }

  private flush(): void {
    for (const [id, value] of this.due) {
      if (!this.hasRoom) return;
      const last = this.sent.get(id);
      const encoded = encodeChange(
        this.options.sendsPatches || isWindow(value) ? last : undefined,
        value,
      );
      this.due.delete(id);
      this.sent.set(id, value);
      if (encoded && value !== last) this.send(id, encoded);
    }
  }

  private send(id: number, { event, json }: Encoded): void {
    const data = this.options.isMultiplexed ? `{"id":${id},"data":${json}}` : json;
    this.write(`event: ${event}\ndata: ${data}\n\n`);
  }

  private write(text: string): void {
    if (this.isOpen) this.controller.enqueue(encoder.encode(text));
  }
}

/** For each value, the event that leads to it from the value that most readers had before. */
const encodings = new WeakMap<
  object,
  { from: WeakRef<object> | undefined; encoded: Encoded | null }
>();

function encodeChange(from: object | undefined, to: object): Encoded | null {
  if (from === to) return null;
  const known = encodings.get(to);
  if (known && (from ? known.from?.deref() === from : !known.from)) return known.encoded;
  const encoded = describeChange(from, to);
  encodings.set(to, { from: from && new WeakRef(from), encoded });
  return encoded;
}

function describeChange(from: object | undefined, to: object): Encoded | null {
  if (from && !isWindow(to)) {
    const patch = diffJson(from, to);
    return patch ? { event: 'patch', json: JSON.stringify(patch) } : null;
  }
  const isSameTable = from && isWindow(from) && isWindow(to);
  if (!isSameTable || JSON.stringify(from.columns) !== JSON.stringify(to.columns)) {
    return { event: 'snapshot', json: JSON.stringify(to) };
  }
  const delta = diffWindows(from, to);
  return delta && { event: 'delta', json: JSON.stringify(delta) };
}
