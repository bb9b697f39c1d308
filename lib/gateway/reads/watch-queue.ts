import { Revision } from '@/lib/async/changes';
import { type Filter, matches } from '@/lib/query/filter';
import type { LiveReader } from '@/lib/query/reader';
import type { Body } from '@/lib/storage/bodies/block';
import type { LogEntry } from '@/lib/storage/event-log';
import type { WatchEvent } from './cache';

/** Room for a large cluster to join or leave, which is far quicker than any client can read. */
const MOST_QUEUED = 200_000;
/** The most bytes of compressed blocks that queued events may keep alive. */
const MOST_QUEUED_BYTES = 256 * 1024 * 1024;

type WatchedRows = Pick<LiveReader, 'objectLog' | 'isVisible'>;

/**
 * The events that one watch has yet to send. It takes each matching change out of the log as it
 * comes, so a burst cannot outrun it. A client that falls too far behind is cut off, and never gets a gap.
 */
export class WatchQueue {
  /** Raised when there are events to take, or `isLost` has become true. */
  readonly changes = new Revision();
  /** The log had moved on, or the queue was full. What is already queued is still valid. */
  isLost = false;
  /** Every change up to this sequence number has been queued or passed over. */
  private seen: number;
  private queue: WatchEvent[] = [];
  private queuedBytes = 0;

  constructor(
    private readonly reader: WatchedRows,
    private readonly filter: Filter,
    from: number,
    signal: AbortSignal,
  ) {
    this.seen = from;
    this.read();
    reader.objectLog.changes.subscribe(() => this.read(), signal);
  }

  get hasNews(): boolean {
    return this.isLost || this.queue.length > 0;
  }

  /** All that is queued, and the sequence number up to which that is every change. */
  take(): { events: WatchEvent[]; sequence: number } {
    this.queuedBytes = 0;
    return { events: this.queue.splice(0), sequence: this.seen };
  }

  private read(): void {
    const entries = this.isLost ? undefined : this.reader.objectLog.since(this.seen);
    this.isLost =
      !entries || this.queue.length > MOST_QUEUED || this.queuedBytes > MOST_QUEUED_BYTES;
    for (const entry of this.isLost ? [] : entries!) {
      const event = transitionOf(entry, this.reader, this.filter);
      this.seen = entry.sequence;
      if (!event) continue;
      const { block } = event.body as Body;
      if (block !== (this.queue.at(-1)?.body as Body | undefined)?.block)
        this.queuedBytes += block.bytes.length;
      this.queue.push(event);
    }
    if (this.hasNews) this.changes.raise();
  }
}

/**
 * What a change is to a watcher with this filter, if anything. An object that stops matching is
 * DELETED, with its content from before and the version from after.
 */
export function transitionOf(
  entry: LogEntry,
  reader: WatchedRows,
  filter: Filter,
): WatchEvent | undefined {
  const { sequence, before, after } = entry;
  // A new column changes the row and not the object.
  const version = after?.row.resourceVersion;
  if (version && version === before?.row.resourceVersion) return undefined;
  const [was, is] = [before, after].map((state) =>
    state && reader.isVisible(state.row) && matches(filter, state.row) ? state : undefined,
  );
  const state = is ?? was;
  if (!state) return undefined;
  const type = !is ? 'DELETED' : was ? 'MODIFIED' : 'ADDED';
  const { cluster, namespace, name } = state.row;
  const { epoch } = reader.objectLog;
  return { type, epoch, sequence, cluster, key: `${namespace}/${name}`, body: state.body };
}
