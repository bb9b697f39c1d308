import { ApiError } from '@/lib/api/errors';
import { EVERYTHING, type Permissions } from './scope';
import type { User } from './user';

/** Who is asking. */
export interface Caller {
  /** Tells users apart, for what they keep and for their limits. */
  id: string;
  /** Undefined for the one operator, who acts with the kubeconfig's own credentials. */
  user?: User;
  /** May change Fleetglass itself. It gives no right in any cluster that has an API server. */
  isAdmin: boolean;
  permissions: Permissions;
  /** Whether the sign-in behind this request has expired or was revoked since. */
  hasEnded?(): boolean;
  /** The personal credential that the request came with. */
  credential?: string;
}

export const OPERATOR: Caller = { id: 'operator', isAdmin: true, permissions: EVERYTHING };

export function demandAdmin({ isAdmin }: Caller): void {
  if (!isAdmin) throw new ApiError('forbidden', 'This is for the admins of Fleetglass.');
}
