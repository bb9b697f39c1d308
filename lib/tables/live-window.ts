import type { Coverage } from '@/lib/api/coverage';
import { isApiError, type ErrorDetail } from '@/lib/api/errors';
import type { WindowRequest } from '@/lib/api/requests';
import type { RowWindow } from '@/lib/api/window';
import type { Clock } from '@/lib/async/clock';
import { catchingUp } from '@/lib/scatter/paging';
import { LivePage } from './live-page';
import { coverageOfQuery, type TableQuery } from './table-query';

export interface WindowListener {
  window(window: RowWindow): void;
  /** The request is no longer valid, as when its column was removed. Nothing follows. */
  failure(error: ErrorDetail): void;
}

/** With `isKeyed` it is one shard's part of a window, and its rows are KeyedRows. */
export type LiveRequest = WindowRequest & { isKeyed?: boolean };

/** How often a query that depends on the time runs again, and how long a window may lag unmarked. */
const RERUN_MS = 1000;

/** Such values come all the time, so a window takes about a twentieth of the time for them at most. */
const REST_FACTOR = 20;

/** One request, kept current for all who have asked for it. */
export class LiveWindow {
  readonly listeners = new Set<WindowListener>();
  /** The latest that was published. Its rows and its coverage are of the same moment. */
  current!: RowWindow;
  /** Since when it has needed its query run again, if it does. */
  staleSince: number | undefined;
  hasFailed = false;

  private query!: TableQuery & { coverage: Coverage; shape: string };
  private page: LivePage | undefined;
  /** The shape of the query that `page` was made for. */
  private pageShape = '';
  private compiledAt = 0;
  private refilledAt = 0;
  /** Until then, new values of a path, a join or usage do not make it run its query again. */
  private restsUntil = 0;
  /** False once the page cannot follow the log. If only the time has made it stale, it still can. */
  private isUsable = true;

  constructor(
    private readonly compile: () => TableQuery,
    private readonly request: LiveRequest,
    private readonly clock: Clock,
    /** The query is compiled again this often, to renew its permissions and keep its kind cached. */
    private readonly refreshMs: number,
  ) {
    this.refill();
  }

  /** When it must next be advanced though nothing has changed. */
  get refreshAt(): number {
    const at = this.compiledAt + this.refreshMs;
    if (this.page!.hasLostItsValues) return Math.min(at, this.restsUntil);
    return this.query.plan.dependsOnTime ? Math.min(at, this.refilledAt + RERUN_MS) : at;
  }

  /** Publishes what has changed. If that takes a new query, it sets `staleSince` instead. */
  advance(hasStateChanged: boolean): void {
    if (!this.isUsable) return this.markDelayed();
    const now = this.clock.now();
    const isDue = hasStateChanged || now >= this.refreshAt;
    if (!isDue && !this.page!.isBehind) return;
    // Any change of a row may bring the path that no object had.
    const lacksPath = this.query.coverage.keys?.some(({ reason }) => reason === 'FieldNotFound');
    if ((isDue || lacksPath) && !this.recompile()) return;
    if (this.page!.hasLostItsValues && now < this.restsUntil) return;
    this.isUsable = this.pageShape === this.query.shape && this.page!.catchUp();
    const isOutdated = this.query.plan.dependsOnTime && now - this.refilledAt >= RERUN_MS;
    if (!this.isUsable || isOutdated) this.staleSince ??= now;
    if (this.isUsable) this.publishPage();
  }

  /** Runs the query again. */
  refill(): void {
    const start = performance.now();
    if (!this.recompile()) return;
    const { reader, plan, shape } = this.query;
    this.page = new LivePage(reader, plan, this.request.offset, this.request.limit);
    this.pageShape = shape;
    this.refilledAt = this.clock.now();
    this.restsUntil =
      this.refilledAt + Math.min((performance.now() - start) * REST_FACTOR, RERUN_MS);
    this.staleSince = undefined;
    this.isUsable = true;
    this.publishPage();
  }

  /** While it waits long for its query, its rows are not live, and its coverage must say so. */
  private markDelayed(): void {
    const waitingSince = Math.max(this.staleSince ?? 0, this.compiledAt);
    if (this.clock.now() - waitingSince < RERUN_MS || !this.recompile()) return;
    const since = new Date(this.staleSince!).toISOString();
    this.publish({ ...this.current, coverage: catchingUp(this.query.coverage, since) });
  }

  /** Returns whether the request is still valid. Only the first call throws if it is not. */
  private recompile(): boolean {
    try {
      const query = this.compile();
      const { reader, plan } = query;
      // Queries of one request with equal shapes have the same rows, order and cells.
      const shape = JSON.stringify([
        reader.key,
        plan.columns.map(({ column, field }) => [column, field.id]),
        [...plan.keys.sources].map(({ key }) => key),
      ]);
      this.query = { reader, plan, shape, coverage: coverageOfQuery(query) };
      this.compiledAt = this.clock.now();
      return true;
    } catch (error) {
      if (!isApiError(error) || !this.page) throw error;
      this.hasFailed = true;
      for (const listener of this.listeners) listener.failure(error.detail);
      return false;
    }
  }

  private publishPage(): void {
    const { reader, plan, coverage } = this.query;
    const { offset, isKeyed } = this.request;
    const { total, rows, facets } = this.page!.page(isKeyed);
    const columns = plan.columns.map(({ column }) => column);
    this.publish({ kind: reader.kind.id, total, offset, columns, rows, facets, coverage });
  }

  private publish(window: RowWindow): void {
    this.current = window;
    for (const listener of this.listeners) listener.window(window);
  }
}
