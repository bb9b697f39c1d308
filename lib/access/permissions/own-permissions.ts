import type { Clock } from '@/lib/async/clock';
import {
  CLUSTER_ROLE_BINDINGS,
  CLUSTER_ROLES,
  ROLE_BINDINGS,
  ROLES,
} from '@/lib/clusters/default-kinds';
import { reviewAccess, type Attempt } from '@/lib/sources/api-server/access-review';
import type { ClusterClient } from '@/lib/sources/transport/client';
import { DECISION_MS } from './reviewer';

const AS_USERS = "so nobody's writes, logs or Secrets work here";

/** What the server's own account needs in order to serve users, and what fails without it. */
export const TEAM_NEEDS: (Attempt & { otherwise: string })[] = [
  {
    verb: 'create',
    kind: 'subjectaccessreviews.authorization.k8s.io',
    otherwise: "so nobody's permissions can be checked here, and nobody sees anything",
  },
  { verb: 'impersonate', kind: 'users', otherwise: AS_USERS },
  { verb: 'impersonate', kind: 'groups', otherwise: AS_USERS },
  {
    verb: 'watch',
    kind: ROLE_BINDINGS,
    otherwise: 'so users with permissions in some namespaces must choose those themselves',
  },
  ...[CLUSTER_ROLE_BINDINGS, ROLES, CLUSTER_ROLES].map((kind) => ({
    verb: 'watch',
    kind,
    otherwise: 'so every decision is reviewed again every 20 s, which limits the size of the team',
  })),
  {
    verb: 'create',
    kind: 'selfsubjectrulesreviews.authorization.k8s.io',
    otherwise: "so a user's first view takes a review for each kind in each namespace",
  },
];

/**
 * Reports a sentence for each permission that is missing, until the signal aborts. It asks again at
 * intervals, because a cluster gives no notice when its authorizers would decide differently.
 */
export async function followOwnPermissions(
  client: ClusterClient,
  report: (warnings: string[]) => void,
  clock: Clock,
  signal: AbortSignal,
): Promise<void> {
  while (!signal.aborted) {
    const warnings = await Promise.all(
      TEAM_NEEDS.map(async ({ otherwise, ...attempt }) => {
        const { isAllowed, failure } = await reviewAccess(client, undefined, attempt, signal);
        const lack = `Fleetglass's account may not ${attempt.verb} ${attempt.kind}`;
        return isAllowed || failure ? [] : `${lack}, ${otherwise}.`;
      }),
    );
    report(warnings.flat());
    await clock.sleep(warnings.flat().length > 0 ? DECISION_MS : 15 * DECISION_MS, signal);
  }
}
