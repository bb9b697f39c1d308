import { isDeepStrictEqual } from 'node:util';
import { LRUCache } from 'lru-cache';
import { anyChange, onChange, Revision } from '@/lib/async/changes';
import type { Fleet } from '@/lib/cache/fleet';
import type { Connection } from '@/lib/clusters/backend';
import { RBAC_KINDS, ROLE_BINDINGS } from '@/lib/clusters/default-kinds';
import { reviewAccess } from '@/lib/sources/api-server/access-review';
import { hasWebhookAuthorizer } from '@/lib/sources/api-server/rules-review';
import type { Caller } from './caller';
import { ClusterDecisions } from './permissions/cluster-decisions';
import { followOwnPermissions } from './permissions/own-permissions';
import { RbacCache } from './permissions/rbac/rbac-cache';
import { DECISION_MS, Reviewer } from './permissions/reviewer';
import { UserPermissions, type PermissionsContext } from './permissions/user-permissions';
import type { User } from './user';

export interface TeamOptions {
  fleet: Fleet;
  /** Named as their sign-in names them, without any cluster's prefixes. */
  admins: { users: string[]; groups: string[] };
  /** The limit for each cluster. */
  reviewsPerSecond: number;
  /** No decision is kept beyond `DECISION_MS`. */
  alwaysReview?: boolean;
  /** No cluster has a webhook authorizer ahead of RBAC. */
  rbacFirst?: boolean;
  signal: AbortSignal;
}

/** While clusters connect, they are looked through at most this often. */
const FOLLOW_GAP_MS = 100;
const MOST_REMEMBERED = 5000;

/** The users who share one server, each with the permissions that the clusters give them. */
export class Team {
  /** Raised when `warningsFor` may have changed. */
  readonly changes = new Revision();
  /** How many reviews have been sent to each cluster. */
  readonly reviews = new Map<string, number>();
  private readonly context: PermissionsContext;
  private readonly rbac: RbacCache;
  private readonly decisions = new WeakMap<Connection, ClusterDecisions>();
  private readonly decisionChanges = new Revision();
  private readonly callers = new LRUCache<string, Caller>({ max: MOST_REMEMBERED });
  private readonly pins = new Map<string, (() => void)[]>();
  private readonly warnings = new WeakMap<Connection, string[]>();

  constructor(private readonly options: TeamOptions) {
    const { fleet, signal } = options;
    this.rbac = new RbacCache(fleet);
    this.context = {
      fleet,
      signal,
      changes: anyChange(this.decisionChanges, this.rbac.changes),
      decisionsIn: (cluster, connection) => this.decisionsIn(cluster, connection),
    };
    onChange(fleet.changes, { gapMs: FOLLOW_GAP_MS, clock: fleet.clock, signal }, () =>
      this.followClusters(),
    );
    this.followClusters();
  }

  /** `user` has come from `userOf`. */
  callerFor(user: User): Caller {
    const { users, groups } = this.options.admins;
    const key = JSON.stringify(user);
    const isAdmin = users.includes(user.name) || groups.some((one) => user.groups.includes(one));
    const caller = this.callers.get(key) ?? {
      user,
      isAdmin,
      id: `user:${user.name}`,
      permissions: new UserPermissions(user, this.context, isAdmin),
    };
    this.callers.set(key, caller);
    return caller;
  }

  /** What the server's own account lacks in a cluster. */
  warningsFor(cluster: string): string[] {
    const connection = this.options.fleet.clusters.find(cluster)?.connection;
    return (connection && this.warnings.get(connection)) ?? [];
  }

  /** Decisions end with the connection, so a cluster that cannot be asked allows nothing. */
  private decisionsIn(name: string, connection: Connection): ClusterDecisions {
    const known = this.decisions.get(connection);
    if (known) return known;
    const { fleet, reviewsPerSecond: perSecond, alwaysReview, rbacFirst = false } = this.options;
    const { client, signal } = connection;
    const reviewer = new Reviewer({
      perSecond,
      clock: fleet.clock,
      signal,
      decisionMs: DECISION_MS,
      review: (user, attempt) => {
        this.reviews.set(name, (this.reviews.get(name) ?? 0) + 1);
        return reviewAccess(client!, user, attempt, signal);
      },
    });
    const decisions = new ClusterDecisions({
      reviewer,
      mayKeep: !alwaysReview,
      isRbacFirst: rbacFirst,
      rbac: () => this.rbac.in(name),
      hasWebhook: () => hasWebhookAuthorizer(client!, signal),
      onChange: () => this.decisionChanges.raise(),
      clock: fleet.clock,
      signal,
    });
    this.decisions.set(connection, decisions);
    return decisions;
  }

  private followClusters(): void {
    const { fleet, alwaysReview } = this.options;
    const kinds = alwaysReview ? [ROLE_BINDINGS] : RBAC_KINDS;
    for (const [cluster, releases] of this.pins) {
      if (fleet.clusters.has(cluster)) continue;
      for (const release of releases) release();
      this.pins.delete(cluster);
      this.rbac.forget(cluster);
    }
    for (const { name: cluster, connection, capabilities } of fleet.clusters.all()) {
      if (!capabilities.accessReviews) continue;
      if (!this.pins.has(cluster)) {
        this.pins.set(
          cluster,
          kinds.map((kind) => fleet.caches.pin({ cluster, kind })),
        );
      }
      if (!connection?.client || this.warnings.has(connection)) continue;
      this.warnings.set(connection, []);
      const report = (warnings: string[]): void => {
        if (isDeepStrictEqual(warnings, this.warnings.get(connection))) return;
        this.warnings.set(connection, warnings);
        this.changes.raise();
      };
      void followOwnPermissions(connection.client, report, fleet.clock, connection.signal);
    }
  }
}
