import { isApiError, type ErrorDetail } from '@/lib/api/errors';
import type { WindowRequest } from '@/lib/api/requests';
import type { RowWindow } from '@/lib/api/window';
import type { Fleet } from '@/lib/cache/fleet';
import type { View } from '@/lib/query/view';
import { catchingUp } from '@/lib/scatter/paging';
import { LivePage, type Page } from './live-page';

export interface WindowListener {
  window(window: RowWindow): void;
  /** The request has stopped making sense, as when its column was removed. Nothing follows. */
  failure(error: ErrorDetail): void;
}

/** With `isKeyed` it is one shard's part of a window, and its rows are KeyedRows. */
export type LiveRequest = WindowRequest & { isKeyed?: boolean };

/** How often a view is bound again though nothing changed, for the clock and to keep its kind. */
const REBIND_MS = 1000;

/** One request kept current for all who have asked for it. */
export class LiveWindow {
  readonly listeners = new Set<WindowListener>();
  /** The latest that was published. Its rows and its coverage are of the same moment. */
  current!: RowWindow;
  /** Since when it has needed its query run again, if it does. */
  staleSince: number | undefined;
  hasFailed = false;

  private view!: View;
  private page!: LivePage;
  private shape = '';
  private boundAt = { revision: 0, time: 0 };
  private refilledAt = 0;
  /** The clock alone has made it stale, so it can go on following changes while it waits. */
  private isUsable = true;

  constructor(
    private readonly fleet: Fleet,
    private readonly bind: () => View,
    private readonly request: LiveRequest,
  ) {
    this.refill();
  }

  /** Publishes what has changed, unless that takes a new query: then it sets `staleSince`. */
  advance(): void {
    if (!this.isUsable) return this.admitDelay();
    const { revision, time } = this.boundAt;
    const { kind } = this.view;
    const isDue = revision !== this.fleet.changes.value || Date.now() - time >= REBIND_MS;
    if (!isDue && !this.page.isBehind) return;
    if (isDue && !this.rebind()) return;

    this.isUsable =
      kind === this.view.kind && this.shape === shapeOf(this.view) && this.page.catchUp();
    const isOutrun = this.view.plan.dependsOnTime && Date.now() - this.refilledAt >= REBIND_MS;
    if (!this.isUsable || isOutrun) this.staleSince ??= Date.now();
    if (this.isUsable) this.publish();
  }

  refill(): void {
    if (!this.rebind()) return;
    const { kind, plan } = this.view;
    this.page = new LivePage(kind.store, plan, this.request.offset, this.request.limit);
    this.shape = shapeOf(this.view);
    this.refilledAt = Date.now();
    this.staleSince = undefined;
    this.isUsable = true;
    this.publish();
  }

  /** While it waits long for its query, its rows follow no cluster, and its coverage says so. */
  private admitDelay(): void {
    const waitingSince = Math.max(this.staleSince ?? 0, this.boundAt.time);
    if (Date.now() - waitingSince < REBIND_MS || !this.rebind()) return;
    const since = new Date(this.staleSince!).toISOString();
    this.publish({ ...this.current, coverage: catchingUp(this.view.coverage, since) });
  }

  private rebind(): boolean {
    try {
      this.view = this.bind();
      this.boundAt = { revision: this.fleet.changes.value, time: Date.now() };
      return true;
    } catch (error) {
      if (!isApiError(error) || this.refilledAt === 0) throw error;
      this.hasFailed = true;
      for (const listener of this.listeners) listener.failure(error.detail);
      return false;
    }
  }

  private publish(window?: RowWindow): void {
    const { offset, isKeyed } = this.request;
    this.current = window ?? windowOf(this.view, offset, this.page.page(isKeyed));
    for (const listener of this.listeners) listener.window(this.current);
  }
}

const shapes = new WeakMap<View, string>();

/** Views of one request with equal shapes have the same filter, order and cells. */
function shapeOf(view: View): string {
  const { kind, clusters, scope, plan } = view;
  const owned = kind.holdsOthers && kind.share;
  const shape = shapes.get(view) ?? JSON.stringify([clusters, scope.key, plan.columns, owned]);
  shapes.set(view, shape);
  return shape;
}

function windowOf({ kind, plan, coverage }: View, offset: number, page: Page): RowWindow {
  const columns = plan.columns.map(({ column }) => column);
  const { total, rows, facets } = page;
  return { kind: kind.info.id, total, offset, columns, rows, facets, coverage };
}
