import { ApiError } from '@/lib/api/errors';
import type { ChangeSignal } from '@/lib/async/changes';
import { systemClock } from '@/lib/async/clock';
import { childController } from '@/lib/async/lifetime';
import { Timer } from '@/lib/async/timer';
import { EVERYTHING, type Permissions } from './scope';
import type { User } from './user';

/** Who is asking. */
export interface Caller {
  /** Identifies the user, for their saved items and their limits. */
  id: string;
  /** Undefined for the one operator, who acts with the kubeconfig's own credentials. */
  user?: User;
  /** May change Fleetglass itself. It gives no permission in any cluster that has an API server. */
  isAdmin: boolean;
  permissions: Permissions;
  /** Calls `end` once the sign-in behind this request expires or is revoked, unless the signal aborts. */
  onEnd?(end: () => void, signal: AbortSignal): void;
  /** The personal credential that the request came with. */
  credential?: string;
}

export const OPERATOR: Caller = { id: 'operator', isAdmin: true, permissions: EVERYTHING };

export function demandAdmin({ isAdmin }: Caller): void {
  if (!isAdmin) throw new ApiError('forbidden', 'This is for the admins of Fleetglass.');
}

/** A timer stands still while the machine sleeps, so a long wait is made of shorter ones. */
const LONGEST_WAIT_MS = 60_000;

/** The `onEnd` of a sign-in that lasts until `endsAt`, unless it is revoked before. */
export function endingAt(
  endsAt: number,
  revocation?: { changes: ChangeSignal; isRevoked(): boolean },
  clock = systemClock,
): Caller['onEnd'] {
  return (end, signal) => {
    const waiting = childController(signal);
    const timer = new Timer(clock, waiting.signal, check);
    function check(): void {
      const leftMs = endsAt - clock.now();
      if (leftMs > 0 && !revocation?.isRevoked())
        return timer.set(Math.min(leftMs, LONGEST_WAIT_MS));
      waiting.abort();
      end();
    }
    revocation?.changes.subscribe(check, waiting.signal);
    timer.set(0);
  };
}
