import { diffWindows } from '@/lib/api/delta';
import type { ErrorDetail } from '@/lib/api/errors';
import type { LogBatch } from '@/lib/api/logs';
import { HEARTBEAT_MS, type SubscriptionEvent } from '@/lib/api/stream';
import { isWindow } from '@/lib/api/window';
import { systemClock } from '@/lib/async/clock';
import { onAbort } from '@/lib/async/lifetime';

export type StreamValue = Extract<SubscriptionEvent, { event: 'snapshot' }>['data'];

/** An event whose data is JSON already, since many streams send the same one. */
interface Encoded {
  event: SubscriptionEvent['event'];
  json: string;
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
  private readonly sent = new Map<number, StreamValue>();
  private readonly due = new Map<number, StreamValue>();
  private isOpen = true;

  /** With `isMultiplexed`, each event's data says which subscription it belongs to. */
  constructor(
    private readonly isMultiplexed: boolean,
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
    systemClock.every(HEARTBEAT_MS, lifetime.signal, () => {
      missed = this.hasRoom ? 0 : missed + 1;
      if (missed === 0) this.write(': heartbeat\n\n');
      else if (missed >= STALLED_HEARTBEATS) lifetime.abort();
    });
  }

  update(id: number, value: StreamValue): void {
    this.due.set(id, value);
    this.flush();
  }

  /** Lines cannot be skipped as frames can, so their sender waits for `hasRoom`. */
  append(id: number, batch: LogBatch): void {
    this.send(id, { event: 'lines', json: JSON.stringify(batch) });
  }

  fail(id: number, error: ErrorDetail): void {
    this.due.delete(id);
    this.send(id, { event: 'failure', json: JSON.stringify(error) });
    if (!this.isMultiplexed) this.lifetime.abort();
  }

  get hasRoom(): boolean {
    return this.isOpen && (this.controller.desiredSize ?? 0) > 0;
  }

  private flush(): void {
    for (const [id, value] of this.due) {
      if (!this.hasRoom) return;
      const encoded = encodeChange(this.sent.get(id), value);
      this.due.delete(id);
      this.sent.set(id, value);
      if (encoded) this.send(id, encoded);
    }
  }

  private send(id: number, { event, json }: Encoded): void {
    const data = this.isMultiplexed ? `{"id":${id},"data":${json}}` : json;
    this.write(`event: ${event}\ndata: ${data}\n\n`);
  }

  private write(text: string): void {
    if (this.isOpen) this.controller.enqueue(encoder.encode(text));
  }
}

/** For each value, the event that leads to it from the value that most readers had before. */
const encodings = new WeakMap<
  StreamValue,
  { from: WeakRef<StreamValue> | undefined; encoded: Encoded | null }
>();

function encodeChange(from: StreamValue | undefined, to: StreamValue): Encoded | null {
  if (from === to) return null;
  const known = encodings.get(to);
  if (known && (from ? known.from?.deref() === from : !known.from)) return known.encoded;
  const encoded = describeChange(from, to);
  encodings.set(to, { from: from && new WeakRef(from), encoded });
  return encoded;
}

function describeChange(from: StreamValue | undefined, to: StreamValue): Encoded | null {
  const isSameTable = from && isWindow(from) && isWindow(to);
  if (!isSameTable || JSON.stringify(from.columns) !== JSON.stringify(to.columns)) {
    return { event: 'snapshot', json: JSON.stringify(to) };
  }
  const delta = diffWindows(from, to);
  return delta && { event: 'delta', json: JSON.stringify(delta) };
}
