import type { Caller } from '@/lib/access/caller';
import { describeStatusFor } from '@/lib/access/cluster-view';
import { refusalOf } from '@/lib/access/scope';
import { userInfoIn } from '@/lib/access/user';
import type { ApiError } from '@/lib/api/errors';
import type { Clusters } from '@/lib/clusters/cluster-set';
import type { ObjectIdentity } from '@/lib/kube/reference';
import { reviewAccess } from '@/lib/sources/api-server/access-review';
import type { Session } from './sessions';

/** One of a pod's streaming subresources. */
export interface PodSubresource extends ObjectIdentity {
  subresource: string;
}

/** A review takes up to 5 s, so a permission that is lost or unknown closes a stream within 30 s. */
export const REVIEW_EVERY_MS = 10_000;
const MOST_UNANSWERED_REVIEWS = 2;

/**
 * Why the caller may not open it, if they may not. Through 1.34 an API server lets `get` open a
 * WebSocket, so `create` is reviewed here, for the operator too.
 */
export async function reviewCreate(
  clusters: Clusters,
  caller: Caller,
  { cluster: name, ...place }: PodSubresource,
  signal: AbortSignal,
): Promise<ApiError | undefined> {
  const attempt = { ...place, verb: 'create', kind: 'pods' };
  const cluster = clusters.find(name);
  const client = cluster?.connection?.client;
  const state = cluster ? describeStatusFor(caller, cluster.status) : 'no longer in the fleet';
  const decision = client
    ? await reviewAccess(
        client,
        caller.user && userInfoIn(cluster.config, caller.user),
        attempt,
        signal,
      )
    : { isAllowed: false, failure: `the cluster is ${state}` };
  return refusalOf(decision, name, attempt);
}

/**
 * An API server authorizes a stream only as it opens, so this reviews again until the signal aborts.
 * While a cluster gives no decisions a user loses the stream, and the operator keeps it as with kubectl.
 */
export async function followCreate(
  clusters: Clusters,
  session: Session,
  place: PodSubresource,
  signal: AbortSignal,
): Promise<ApiError | undefined> {
  for (let unanswered = 0; ;) {
    await session.clock.sleep(REVIEW_EVERY_MS / (unanswered + 1), signal);
    if (signal.aborted) return undefined;
    const refusal = await reviewCreate(clusters, session.caller, place, signal);
    if (signal.aborted) return undefined;
    if (refusal?.code === 'forbidden') return refusal;
    unanswered = refusal && session.caller.user ? unanswered + 1 : 0;
    if (unanswered === MOST_UNANSWERED_REVIEWS) return refusal;
  }
}

/** Throws unless the caller may open it, and ends the session once they no longer may. */
export async function holdCreate(
  clusters: Clusters,
  session: Session,
  place: PodSubresource,
): Promise<void> {
  const refusal = await reviewCreate(clusters, session.caller, place, session.signal);
  if (refusal) throw refusal;
  void followCreate(clusters, session, place, session.signal).then(
    (loss) => loss && session.end(loss),
  );
}
