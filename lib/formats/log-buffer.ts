import type { LogBatch, LogLine, LogOrigin, LogsRequest, LogStatus } from '@/lib/api/features/logs';
import { LOG_LIMITS, originKey } from '@/lib/api/values/logs';
import { compareText } from '@/lib/kube/text';

export interface BufferedLine extends LogLine {
  /** Rises in the order of arrival. */
  id: number;
  origin: LogOrigin;
}

export interface BufferedLog {
  /** By time. */
  lines: BufferedLine[];
  /** How many of the oldest lines were dropped to stay within the limits. */
  dropped: number;
  status?: LogStatus;
}

const LEFT = 'No longer read: the pod is gone, or others are less healthy.';

/** The client's side of a log: it merges batches by time, and knows where to resume. */
export class LogBuffer {
  /** A new object after each batch. */
  contents: BufferedLog = { lines: [], dropped: 0 };
  private readonly places = new Map<string, LogsRequest['after'][number]>();
  private characters = 0;
  private nextId = 0;

  get after(): LogsRequest['after'] {
    return [...this.places.values()];
  }

  take({ chunks, status }: LogBatch): void {
    const added: BufferedLine[] = [];
    const add = (origin: LogOrigin, line: LogLine): void => {
      added.push({ ...line, origin, id: this.nextId++ });
      this.characters += line.text.length;
    };
    for (const { origin, lines, cursor } of chunks) {
      this.places.set(originKey(origin), { origin, cursor });
      for (const line of lines) add(origin, line);
    }
    if (status) {
      const present = new Set(status.sources.map(({ origin }) => originKey(origin)));
      for (const { origin } of this.contents.status?.sources ?? []) {
        const time = this.places.get(originKey(origin))?.cursor.time;
        if (time && !present.has(originKey(origin)))
          add(origin, { time, text: LEFT, isNote: true });
      }
      this.forgetOldest(present);
    }
    this.contents = { ...this.merged(added), status: status ?? this.contents.status };
  }

  /** Drops every line and cursor, so that the next read starts afresh. */
  clear(): void {
    this.contents = { lines: [], dropped: 0 };
    this.places.clear();
    this.characters = 0;
  }

  private merged(added: BufferedLine[]): BufferedLog {
    const { lines: before, dropped } = this.contents;
    if (added.length === 0) return this.contents;
    // The sort is stable, and takes little more than one pass over runs that are in order.
    const lines = before.concat(added).sort((a, b) => compareText(a.time, b.time));
    let first = 0;
    while (
      lines.length - first > LOG_LIMITS.heldLines ||
      this.characters > LOG_LIMITS.heldCharacters
    ) {
      this.characters -= lines[first++]!.text.length;
    }
    return { lines: lines.slice(first), dropped: dropped + first };
  }

  /** Leaves room for the containers that may join before the next status. */
  private forgetOldest(present: Set<string>): void {
    for (const key of this.places.keys()) {
      if (this.places.size <= LOG_LIMITS.cursors - 2 * LOG_LIMITS.containers) return;
      if (!present.has(key)) this.places.delete(key);
    }
  }
}
