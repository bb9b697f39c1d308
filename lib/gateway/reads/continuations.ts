import { randomBytes } from 'node:crypto';
import type { Clock } from '@/lib/async/clock';
import { Timer } from '@/lib/async/timer';
import { StatusError } from '@/lib/gateway/wire/status';
import type { ListSnapshot } from '@/lib/query/list-snapshot';
import type { ListState } from './resource-read';

/** A list of which some pages have been sent. */
export interface OpenList {
  id: string;
  /** What was asked for, and by whom. A token is valid for no other request. */
  request: string;
  /** The key of the caller's scope when the snapshot was taken. */
  scope: string;
  snapshot: ListSnapshot;
  listState: ListState;
}

/**
 * How long a token lasts after its page was asked for. An API server's tokens last about as long.
 */
const LIFE_MS = 300_000;
const MOST_LISTS = 256;
const MOST_ROWS = 2_000_000;

export const newListId = (): string => randomBytes(12).toString('hex');

/** The snapshots behind continue tokens. When there are too many, the least recently read go. */
export class Continuations {
  private readonly lists = new Map<string, OpenList & { readAt: number }>();
  private readonly evictionTimer: Timer;

  constructor(
    private readonly clock: Clock,
    signal: AbortSignal,
  ) {
    this.evictionTimer = new Timer(clock, signal, () => this.evict());
  }

  /** The token for the page that begins at this position. */
  keep(list: OpenList, position: number): string {
    const { id } = list;
    this.lists.delete(id);
    this.lists.set(id, { ...list, readAt: this.clock.now() });
    this.evict();
    return `${id}-${position}`;
  }

  /** Drops a list whose last page has been asked for. */
  finish({ id }: OpenList): void {
    this.lists.delete(id);
  }

  resume(token: string, request: string): [list: OpenList, position: number] {
    const [, id, position] = /^([\da-f]{24})-(\d{1,9})$/.exec(token) ?? [];
    if (!id) throw new StatusError(400, 'the continue token is not valid');
    const list = this.lists.get(id);
    if (!list) throw new StatusError(410, 'the continue token has expired; list again without it');
    if (list.request !== request || Number(position) > list.snapshot.size) {
      throw new StatusError(400, 'the continue token belongs to another request');
    }
    return [list, Number(position)];
  }

  private evict(): void {
    let rows = [...this.lists.values()].reduce((sum, { snapshot }) => sum + snapshot.size, 0);
    for (const [id, { snapshot, readAt }] of this.lists) {
      const isCrowded = this.lists.size > MOST_LISTS || (rows > MOST_ROWS && this.lists.size > 1);
      const leftMs = readAt + LIFE_MS - this.clock.now();
      if (!isCrowded && leftMs > 0) return this.evictionTimer.setWithin(leftMs);
      this.lists.delete(id);
      rows -= snapshot.size;
    }
  }
}
