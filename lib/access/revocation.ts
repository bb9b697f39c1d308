import type { Clock } from '@/lib/async/clock';
import { Timer } from '@/lib/async/timer';
import type { Attempt, Decision } from '@/lib/sources/api-server/access-review';
import type { Caller } from './caller';

/** How soon a permission is checked again after it may have changed. */
const RECHECK_MS = 500;

/**
 * An API server authorizes a stream only once, as it opens. This keeps checking until the signal
 * aborts, and calls `onLoss` again and again for as long as the permission is missing.
 */
export function followPermission(
  { user, permissions }: Caller,
  { cluster, ...attempt }: Attempt & { cluster: string },
  onLoss: (decision: Decision) => void,
  signal: AbortSignal,
  clock: Clock,
): void {
  if (!user) return;
  const timer = new Timer(clock, signal, () => {
    void permissions.check(cluster, attempt).then((decision) => {
      if (decision.isAllowed || signal.aborted) return;
      onLoss(decision);
      checkSoon();
    });
  });
  const checkSoon = (): void => timer.setWithin(RECHECK_MS);
  permissions.changes.subscribe(checkSoon, signal);
  checkSoon();
}
