import { getHeapStatistics } from 'node:v8';
import { ApiError } from '@/lib/api/errors';
import type { Clock } from '@/lib/async/clock';
import { LINGER_MS, Holders } from '@/lib/async/holders';
import { onAbort, childController } from '@/lib/async/lifetime';

/** A row of a live window takes about this much heap, with its cells and their JSON. */
const BYTES_PER_ROW = 2048;

/** The rest is for the cache's dictionaries, for requests, and for the garbage collector. */
const SHARE_OF_HEAP = 0.4;

/** What a subscription holds besides its page: the rows around it, its counts and its coverage. */
const EXTRA_ROWS = 200;

interface Reservation {
  user: string;
  holders: Holders;
}

/**
 * Bounds the memory that open subscriptions hold, counted in rows. A user's equal subscriptions
 * count once, and no user gets more than half of what the others have left.
 */
export class SubscriptionBudget {
  private readonly reserved = new Map<string, Reservation>();
  private readonly rowsByUser = new Map<string, number>();
  private total = 0;

  constructor(
    private readonly clock: Clock,
    private readonly signal: AbortSignal,
    private readonly capacity = (getHeapStatistics().heap_size_limit * SHARE_OF_HEAP) /
      BYTES_PER_ROW,
  ) {}

  /**
   * Counts a subscription until it has lingered after the signal. It waits for room that is held
   * only by those that linger, and otherwise throws if there is none.
   */
  async reserve(user: string, topic: string, request: object, signal: AbortSignal): Promise<void> {
    const key = JSON.stringify([user, topic, request]);
    const rows = ('limit' in request ? Number(request.limit) : 0) + EXTRA_ROWS;
    while (!this.reserved.has(key)) {
      if (signal.aborted || this.signal.aborted) return;
      const own = this.rowsByUser.get(user) ?? 0;
      const allowed = Math.floor((this.capacity - (this.total - own)) / 2);
      if (own + rows <= allowed) {
        const lifetime = childController(this.signal);
        this.reserved.set(key, { user, holders: new Holders(this.clock, lifetime) });
        this.count(user, rows);
        onAbort(lifetime.signal, () => {
          this.reserved.delete(key);
          this.count(user, -rows);
        });
      } else if (
        [...this.reserved.values()].some((one) => one.user === user && one.holders.isLingering)
      ) {
        await this.clock.sleep(LINGER_MS, signal);
      } else throw refusal(allowed);
    }
    this.reserved.get(key)!.holders.hold(signal);
  }

  private count(user: string, rows: number): void {
    const own = (this.rowsByUser.get(user) ?? 0) + rows;
    if (own > 0) this.rowsByUser.set(user, own);
    else this.rowsByUser.delete(user);
    this.total += rows;
  }
}

function refusal(allowed: number): ApiError {
  const limit = `Your subscriptions are at the limit of ${allowed.toLocaleString('en')} rows`;
  const advice = 'Close some, ask for fewer rows, or give the server more memory.';
  return new ApiError(
    'too-many-streams',
    `${limit}, of which each takes its own and ${EXTRA_ROWS} more. ${advice}`,
  );
}
