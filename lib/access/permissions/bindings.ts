import { userInfoIn, type User } from '@/lib/access/user';
import { isAccountedFor } from '@/lib/api/coverage';
import { onChange, Revision } from '@/lib/async/changes';
import type { Fleet } from '@/lib/cache/fleet';
import { ROLE_BINDINGS } from '@/lib/clusters/default-kinds';
import { readSubjects, subjectText } from '@/lib/kinds/built-in/access';
import { AUTHENTICATED } from '@/lib/sources/api-server/access-review';
import type { SharedColumn } from '@/lib/storage/columns/shared-column';
import type { KindStore } from '@/lib/storage/kind-store';
import { traitField } from '@/lib/storage/row';

/** While bindings change, they are read again at most this often, unless a first list has ended. */
const REREAD_MS = 250;

/** For each cluster and subject, the namespaces with a binding that names it. */
type Index = Map<string, Map<string, Set<string>>>;

export interface BoundNamespaces {
  namespaces: string[];
  /** `unreadable` where there may be bindings that Fleetglass cannot see. */
  state: 'known' | 'listing' | 'unreadable';
}

/** Finds the namespaces in which a RoleBinding names a user. Only a review says what is allowed there. */
export class Bindings {
  /** Raised when bindings have changed. */
  readonly changes = new Revision();
  private known: { index: Index; version: string; revision: number } | undefined;

  constructor(private readonly fleet: Fleet) {
    fleet.caches.observe(({ info, store, signal }) => {
      if (info.id !== ROLE_BINDINGS) return;
      const pace = { gapMs: REREAD_MS, clock: fleet.clock, signal };
      onChange(store.log.changes, pace, () => this.changes.raise());
    });
  }

  of(user: User, cluster: string): BoundNamespaces {
    const kind = this.fleet.caches.find(ROLE_BINDINGS);
    const informerSet = kind?.informerSets.get(cluster);
    const { config, catalog } = this.fleet.clusters.get(cluster);
    if (!kind || !informerSet) {
      return {
        namespaces: [],
        state: catalog?.resources.has(ROLE_BINDINGS) ? 'listing' : 'unreadable',
      };
    }
    const { user: name, groups } = userInfoIn(config, user);
    const subjects = [
      subjectText('User', name),
      ...[...groups, AUTHENTICATED].map((group) => subjectText('Group', group)),
    ];
    const bound = this.indexOf(kind.store).get(cluster);
    const namespaces = [...new Set(subjects.flatMap((one) => [...(bound?.get(one) ?? [])]))].sort();
    if (informerSet.isSettling && !informerSet.hasList) return { namespaces, state: 'listing' };
    return { namespaces, state: isAccountedFor(informerSet.status.state) ? 'known' : 'unreadable' };
  }

  private indexOf({ table, log }: KindStore): Index {
    const { known } = this;
    const version = `${log.epoch} ${log.latest}`;
    const revision = this.fleet.changes.value + this.changes.value;
    if (known && (known.version === version || known.revision === revision)) return known.index;

    const index: Index = new Map();
    const column = table.column(traitField('subjects').id) as SharedColumn | undefined;
    const subjects = column?.dictionary.values.map(readSubjects) ?? [];
    for (const slot of column ? table.slots() : []) {
      const cluster = table.cluster.read(slot)!;
      const namespace = table.namespace.read(slot)!;
      const bound = index.get(cluster) ?? new Map<string, Set<string>>();
      index.set(cluster, bound);
      for (const subject of subjects[column!.codes[slot]!]!) {
        bound.set(subject, (bound.get(subject) ?? new Set<string>()).add(namespace));
      }
    }
    this.known = { index, version, revision };
    return index;
  }
}
