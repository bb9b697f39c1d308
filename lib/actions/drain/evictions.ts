import pLimit, { type LimitFunction } from 'p-limit';
import type { Settle } from '@/lib/actions/audit';
import { withCause } from '@/lib/actions/cancellation';
import { evictionOf } from '@/lib/actions/planners/removal';
import type { Writing } from '@/lib/actions/procedure';
import { hasStatus, mayHaveBeenApplied, Refusal, sentenceOf } from '@/lib/actions/refusals';
import type { ActionTarget, DrainedPod } from '@/lib/api/features/actions';
import { childController } from '@/lib/async/lifetime';
import { blockingBudget, countOfPods, EVICTIONS_AT_ONCE, leavingOf, type NodePod } from './pods';

/** The waits between two tries double from the first to the longest, which are kubectl's. */
const FIRST_WAIT_MS = 250;
const LONGEST_EVICTION_WAIT_MS = 5000;
const LONGEST_DELETION_WAIT_MS = 1000;

interface Evicting extends Pick<Writing, 'remote' | 'clock' | 'record'> {
  node: ActionTarget;
  limit: LimitFunction;
  /** Aborts at the timeout, or when the run is cancelled. */
  signal: AbortSignal;
  update(pod: NodePod, state: DrainedPod['state'], message: string): void;
}

/** Resolves once every pod that is not skipped is gone. Otherwise throws a Refusal with a count; the progress says which are left and why. */
export async function evictAll(
  node: ActionTarget,
  pods: NodePod[],
  timeoutSeconds: number,
  writing: Writing,
): Promise<void> {
  const leaving = leavingOf(pods);
  const left = (): NodePod[] => leaving.filter(({ shown }) => shown.state !== 'gone');
  const tally = (): string => `${leaving.length - left().length} of ${countOfPods(leaving)} gone`;
  const report = (changed: NodePod[]): void =>
    writing.report({
      target: node,
      message: `Draining: ${tally()}.`,
      pods: changed.map(({ shown }) => shown),
    });

  const lifetime = childController(writing.cancelled);
  writing.clock.after(timeoutSeconds * 1000, lifetime.signal, () => lifetime.abort());
  const evicting: Evicting = {
    ...writing,
    node,
    limit: pLimit(EVICTIONS_AT_ONCE),
    signal: lifetime.signal,
    update(pod, state, message) {
      if (pod.shown.state === state && pod.shown.message === message) return;
      pod.shown = { ...pod.shown, state, message };
      report([pod]);
    },
  };
  report(pods);
  await Promise.all(
    leaving.map(async (pod) => {
      const isAccepted = pod.object.metadata.deletionTimestamp || (await evict(pod, evicting));
      if (isAccepted) await awaitDeletion(pod, evicting);
    }),
  );
  const hasTimedOut = lifetime.signal.aborted;
  lifetime.abort();
  if (left().length === 0) return;

  const ending = writing.cancelled.aborted
    ? 'was cancelled'
    : hasTimedOut
      ? `timed out after ${timeoutSeconds} s`
      : 'failed';
  throw new Refusal(withCause(`The drain ${ending}, with ${tally()}.`, writing.cancelled));
}

/** Asks until the cluster accepts, or refuses for good. Returns whether the pod is on its way out. */
async function evict(pod: NodePod, evicting: Evicting): Promise<boolean> {
  const { remote, clock, record, node, limit, signal, update } = evicting;
  const entry = {
    ...pod.address,
    cluster: node.cluster,
    action: 'evict',
    detail: `Evicts the pod, to drain ${node.name}.`,
  };
  let settle: Settle | undefined;
  let isLost = false;
  for (let waitMs = FIRST_WAIT_MS; ; waitMs = Math.min(2 * waitMs, LONGEST_EVICTION_WAIT_MS)) {
    try {
      const isSent = await limit(async () => {
        if (signal.aborted) return false;
        settle ??= await record(entry);
        await remote.write(pod.address, evictionOf(pod.object));
        return true;
      });
      if (!isSent) break;
      settle?.('done');
      return true;
    } catch (error) {
      // A new pod of this name fails the precondition on the uid.
      if (hasStatus(error, 404) || (hasStatus(error, 409) && (await isGone(pod, evicting)))) {
        settle?.('done', 'It was already gone.');
        return true;
      }
      isLost = mayHaveBeenApplied(error) && !isOfManyBudgets(error);
      const mayPass = settle && (isLost || isPassing(error));
      update(
        pod,
        mayPass ? 'blocked' : 'refused',
        blockingBudget(error)?.message ?? sentenceOf(error),
      );
      if (!mayPass) break;
    }
    await clock.sleep(waitMs, signal);
  }
  settle?.(isLost ? 'unknown' : 'failed', pod.shown.message);
  return false;
}

/** A cluster answers this with 500, and will do so until someone changes the budgets. */
function isOfManyBudgets(error: unknown): boolean {
  return sentenceOf(error).includes('more than one PodDisruptionBudget');
}

/** A namespace that is being deleted takes no evictions, and removes its pods itself. */
function isPassing(error: unknown): boolean {
  const isNamespaceGoing = hasStatus(error, 403) && sentenceOf(error).includes('being terminated');
  return hasStatus(error, 429) || hasStatus(error, 409) || isNamespaceGoing;
}

async function awaitDeletion(pod: NodePod, evicting: Evicting): Promise<void> {
  const { clock, signal, update } = evicting;
  const { finalizers = [] } = pod.object.metadata;
  const held = finalizers.length > 0 ? `, and for ${finalizers.join(', ')}` : '';
  update(pod, 'terminating', `Waiting for it to stop${held}.`);
  for (let waitMs = FIRST_WAIT_MS; ; waitMs = Math.min(2 * waitMs, LONGEST_DELETION_WAIT_MS)) {
    if (await isGone(pod, evicting)) return update(pod, 'gone', '');
    await clock.sleep(waitMs, signal);
    if (signal.aborted) return;
  }
}

/** A StatefulSet gives the next pod the same name. A cluster that does not answer proves nothing. */
function isGone(
  { address, object }: NodePod,
  { remote, limit, signal }: Evicting,
): Promise<boolean> {
  return limit(async () => {
    if (signal.aborted) return false;
    return (await remote.find(address))?.metadata.uid !== object.metadata.uid;
  }).catch(() => false);
}
