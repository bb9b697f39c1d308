import { isAccountedFor } from '@/lib/api/coverage';
import { onChange, Revision } from '@/lib/async/changes';
import type { CachedKind } from '@/lib/cache/cached-kind';
import type { Fleet } from '@/lib/cache/fleet';
import type { InformerSet } from '@/lib/cache/informer-set';
import {
  CLUSTER_ROLE_BINDINGS,
  CLUSTER_ROLES,
  RBAC_KINDS,
  ROLE_BINDINGS,
  ROLES,
} from '@/lib/clusters/default-kinds';
import { readSubjects, roleText, subjectText } from '@/lib/kinds/built-in/access';
import type { Trait } from '@/lib/kinds/rules';
import { AUTHENTICATED } from '@/lib/sources/api-server/access-review';
import type { UserInfo } from '@/lib/sources/cluster-config';
import { traitField } from '@/lib/storage/row';
import { BoundRoles, type Binding } from './bound-roles';
import { Role } from './role';

/** While roles and bindings change, they are read again at most this often. */
const REREAD_MS = 250;

/** One cluster's roles and bindings at one moment. It is the same object until they or their state change. */
export interface ClusterRbac {
  /** The state of its RoleBindings: `unreadable` where there may be some that Fleetglass cannot see. */
  bindings: 'known' | 'listing' | 'unreadable';
  /** All of its roles and bindings are cached, and a watch will report any change to them. */
  isWatched: boolean;
  rolesOf(user: UserInfo): BoundRoles;
}

/** For each subject, the bindings that name it. */
type Index = Map<string, Binding[]>;

/** Reads each cluster's roles and bindings from the cache. */
export class RbacCache {
  /** Raised when a role or binding has changed. A change of their state is one of the fleet. */
  readonly changes = new Revision();
  private readonly indexes = new Map<string, Index>();
  private readonly clusters = new Map<string, { rbac: ClusterRbac; index: Index; at: number }>();

  constructor(private readonly fleet: Fleet) {
    fleet.caches.observe((kind) => {
      if (RBAC_KINDS.includes(kind.info.id)) this.follow(kind);
    });
  }

  in(cluster: string): ClusterRbac {
    const at = this.fleet.changes.value + this.changes.value;
    const known = this.clusters.get(cluster);
    if (known?.at === at) return known.rbac;

    const bindings = this.stateOfBindings(cluster);
    const isWatched = this.isWatched(cluster);
    const isSameState = known?.rbac.bindings === bindings && known.rbac.isWatched === isWatched;
    // The last rows of a list may be newer than the index.
    if (!isSameState) this.indexes.delete(cluster);
    const index = this.indexes.get(cluster) ?? this.readIndex(cluster);
    this.indexes.set(cluster, index);
    const rbac =
      known?.index === index
        ? known.rbac
        : { bindings, isWatched, rolesOf: (user: UserInfo) => rolesOf(index, user) };
    this.clusters.set(cluster, { rbac, index, at });
    return rbac;
  }

  /** The cluster has left the fleet. */
  forget(cluster: string): void {
    this.indexes.delete(cluster);
    this.clusters.delete(cluster);
  }

  private follow({ store: { log }, signal }: CachedKind): void {
    let seen = log.latest;
    onChange(log.changes, { gapMs: REREAD_MS, clock: this.fleet.clock, signal }, () => {
      const entries = log.since(seen);
      seen = log.latest;
      if (!entries) this.indexes.clear();
      for (const { before, after } of entries ?? []) {
        this.indexes.delete((after ?? before)!.row.cluster);
      }
      this.changes.raise();
    });
  }

  private informerSetOf(kind: string, cluster: string): InformerSet | undefined {
    return this.fleet.caches.find(kind)?.informerSets.get(cluster);
  }

  private servedIn(cluster: string): string[] {
    const catalog = this.fleet.clusters.find(cluster)?.catalog;
    return RBAC_KINDS.filter((kind) => catalog?.resources.has(kind));
  }

  private stateOfBindings(cluster: string): ClusterRbac['bindings'] {
    const informerSet = this.informerSetOf(ROLE_BINDINGS, cluster);
    if (!informerSet) {
      return this.servedIn(cluster).includes(ROLE_BINDINGS) ? 'listing' : 'unreadable';
    }
    if (informerSet.isSettling && !informerSet.hasList) return 'listing';
    return isAccountedFor(informerSet.status.state) ? 'known' : 'unreadable';
  }

  /** A kind that is polled is live too, but may be 45 s behind. */
  private isWatched(cluster: string): boolean {
    const statuses = this.servedIn(cluster).map((id) => this.informerSetOf(id, cluster)?.status);
    return (
      statuses.length > 0 &&
      statuses.every((status) => status?.state === 'live' && status.reason !== 'Polling')
    );
  }

  private readIndex(cluster: string): Index {
    const roles = new Map<string, Role>();
    for (const { namespace, name, trait } of this.rowsOf([ROLES, CLUSTER_ROLES], cluster)) {
      const rules = trait('rules');
      const reference = roleText(namespace ? 'Role' : 'ClusterRole', name());
      if (rules) roles.set(`${namespace} ${reference}`, Role.of(rules));
    }
    const index: Index = new Map();
    const bindings = this.rowsOf([ROLE_BINDINGS, CLUSTER_ROLE_BINDINGS], cluster);
    for (const { namespace, trait } of bindings) {
      const reference = trait('role');
      const role = roles.get(` ${reference}`) ?? roles.get(`${namespace} ${reference}`);
      const binding = { namespace, role };
      for (const subject of readSubjects(trait('subjects'))) {
        if (!index.get(subject)?.push(binding)) index.set(subject, [binding]);
      }
    }
    return index;
  }

  private *rowsOf(kinds: string[], cluster: string): Iterable<RbacRow> {
    for (const kind of kinds) {
      const table = this.fleet.caches.find(kind)?.store.table;
      if (!table) continue;
      for (const slot of table.slots().filter((one) => table.cluster.read(one) === cluster)) {
        yield {
          namespace: table.namespace.read(slot) ?? '',
          name: () => table.name.read(slot),
          trait: (id) => table.sharedColumn(traitField(id).id)?.read(slot) ?? null,
        };
      }
    }
  }
}

interface RbacRow {
  namespace: string;
  name(): string;
  trait(id: Trait): string | null;
}

function rolesOf(index: Index, { user, groups }: UserInfo): BoundRoles {
  const subjects = [
    subjectText('User', user),
    ...[...groups, AUTHENTICATED].map((group) => subjectText('Group', group)),
  ];
  return new BoundRoles(subjects.flatMap((subject) => index.get(subject) ?? []));
}
