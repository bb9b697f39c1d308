import type { Clock } from '@/lib/async/clock';
import { Timer } from '@/lib/async/timer';
import type { GroupResource } from '@/lib/kube/reference';
import { reviewNamespace, type MayList } from '@/lib/sources/api-server/rules-review';
import type { ClusterClient } from '@/lib/sources/transport/client';
import type { Timings } from './timings';

const REVIEWS_AT_ONCE = 4;

/** A cluster with many namespaces is reviewed less often, at about this many in each period. */
const NAMESPACES_PER_RETRY = 50;

/** How much less often a refusal is retried when there are this many namespaces to ask about. */
export function retrySpacing(namespaces: number): number {
  return Math.max(1, namespaces / NAMESPACES_PER_RETRY);
}

/** What the user may list in each namespace of one cluster, as far as the cluster will say. */
export class NamespacePermissions {
  private readonly reviews = new Map<string, { mayList: MayList; at: number }>();
  private readonly wanted = new Set<string>();
  private readonly running = new Set<string>();
  private readonly renewal: Timer;

  constructor(
    private readonly client: ClusterClient,
    private readonly context: { timings: Timings; clock: Clock },
    /** Called when reviews have come in, and when one is due for renewal. */
    private readonly onChange: () => void,
    private readonly signal: AbortSignal,
  ) {
    this.renewal = new Timer(context.clock, signal, onChange);
  }

  /** Undefined until the first review is in. An old review is used while it is being renewed. */
  mayList(kind: GroupResource, namespace: string): boolean | undefined {
    const { timings, clock } = this.context;
    const review = this.reviews.get(namespace);
    const lifetimeMs = timings.refusalRetryMs * retrySpacing(this.reviews.size);
    const leftMs = review ? review.at + lifetimeMs - clock.now() : 0;
    if (leftMs > 0) {
      this.renewal.setWithin(Math.max(leftMs, timings.housekeepingMs));
    } else if (!this.running.has(namespace)) {
      this.wanted.add(namespace);
      if (this.running.size < REVIEWS_AT_ONCE) void this.work();
    }
    return review?.mayList(kind);
  }

  private async work(): Promise<void> {
    for (const namespace of this.wanted) {
      if (this.signal.aborted) return;
      this.wanted.delete(namespace);
      this.running.add(namespace);
      const mayList = await reviewNamespace(this.client, namespace, this.signal);
      this.reviews.set(namespace, { mayList, at: this.context.clock.now() });
      this.running.delete(namespace);
    }
    this.onChange();
  }
}
