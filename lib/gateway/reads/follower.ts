import type { Filter } from '@/lib/query/filter';
import type { Body } from '@/lib/storage/bodies/block';
import type { EventLog } from '@/lib/storage/event-log';
import { transitionOf, type WatchEvent } from './events';

/** Room for a large cluster to join or leave, which is far quicker than any client can read. */
const MOST_QUEUED = 200_000;

/** Of the compressed blocks that queued events keep alive. */
const MOST_QUEUED_BYTES = 256 * 1024 * 1024;

/**
 * One watcher's place in a log. It takes each matching change out of the log as it comes, so a
 * burst cannot outrun it; a client that falls too far behind is cut off, and never gets a gap.
 */
export class Follower {
  /** The log had moved on, or the queue was full. What is queued is still good. */
  isLost = false;
  /** Every change up to here has been queued or passed over. */
  private seen: number;
  private queue: WatchEvent[] = [];
  private queuedBytes = 0;
  private wake: (() => void) | undefined;

  constructor(
    private readonly log: EventLog,
    private readonly filter: Filter,
    from: number,
    signal: AbortSignal,
  ) {
    this.seen = from;
    this.read();
    log.changes.subscribe(() => this.read(), signal);
  }

  /** How far a client has been told everything, once it has been sent all that was taken. */
  get vouchedFor(): number | undefined {
    return this.queue.length === 0 ? this.seen : undefined;
  }

  /** All that is queued, as soon as there is any or the time is up. */
  async take(milliseconds: number): Promise<WatchEvent[]> {
    if (this.queue.length === 0 && !this.isLost) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>(
        (resolve) => (timer = setTimeout((this.wake = resolve), milliseconds).unref()),
      );
      clearTimeout(timer);
    }
    this.queuedBytes = 0;
    return this.queue.splice(0);
  }

  private read(): void {
    const entries = this.isLost ? undefined : this.log.since(this.seen);
    this.isLost =
      !entries || this.queue.length > MOST_QUEUED || this.queuedBytes > MOST_QUEUED_BYTES;
    for (const entry of this.isLost ? [] : entries!) {
      const event = transitionOf(entry, this.filter, this.log.epoch);
      this.seen = entry.sequence;
      if (!event) continue;
      const { block } = event.body as Body;
      if (block !== (this.queue.at(-1)?.body as Body | undefined)?.block)
        this.queuedBytes += block.bytes.length;
      this.queue.push(event);
    }
    if (this.isLost || this.queue.length > 0) this.wake?.();
  }
}
