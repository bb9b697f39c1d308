import { systemClock } from '@/lib/async/clock';
import type { Attempt, Decision } from '@/lib/sources/api-server/access-review';
import type { Caller } from './caller';

const CHECK_MS = 2000;

/**
 * An API server authorizes a stream once, as it opens. This goes on asking until the signal aborts,
 * and calls `onLoss` for each answer that no longer allows it.
 */
export function followPermission(
  { user, permissions }: Caller,
  { cluster, ...attempt }: Attempt & { cluster: string },
  onLoss: (decision: Decision) => void,
  signal: AbortSignal,
): void {
  if (!user) return;
  systemClock.every(CHECK_MS, signal, () => {
    void permissions.check(cluster, attempt).then((decision) => {
      if (!decision.isAllowed && !signal.aborted) onLoss(decision);
    });
  });
}
