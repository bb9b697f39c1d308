import type { Scope } from '@/lib/access/scope';
import {
  coverageOf,
  isCurrent,
  UNCHECKED,
  type ClusterCoverage,
  type Coverage,
} from '@/lib/api/coverage';
import { listSome } from '@/lib/clusters/status';

/** What the reviews say of one user, kind and cluster. */
export interface ClusterAccess {
  grant?: 'all' | ReadonlySet<string>;
  /** The grant takes in all that was asked for. */
  isEnough?: boolean;
  isUndecided?: boolean;
  failure?: string;
  /** Other namespaces may be allowed, and are reviewed only if they are asked for. */
  isUnexplored?: boolean;
  /** The cluster has nothing to have permissions to. */
  moot?: 'paused' | 'absent';
  /** Not even its name is for this user. */
  isHidden?: boolean;
}

const MOOT = { paused: 'paused; nothing is sent', absent: 'it does not serve this kind' };

/** A cache's own cause may name namespaces and objects. These say as much without. */
const PLAIN_CAUSES: Partial<Record<ClusterCoverage['state'], string>> = {
  syncing: 'listing',
  stale: 'its watch was lost',
  unreachable: 'it cannot be listed',
  forbidden: "Fleetglass's account may not list it",
  partial: 'not all of it is cached',
  uncached: 'it is not cached',
};

/** `since` is given to the states that permissions cause. */
export function scopeOf(
  standings: Map<string, ClusterAccess>,
  fleetSize: number,
  since: string,
): Scope {
  let key: string | undefined;
  const grants = (): unknown[] =>
    [...standings].flatMap(([cluster, { grant }]) =>
      grant ? [[cluster, grant === 'all' ? grant : [...grant]]] : [],
    );
  return {
    get key() {
      return (key ??= JSON.stringify(grants()));
    },
    namespacesIn: (cluster) => standings.get(cluster)?.grant,
    qualify({ clusters, rules }): Coverage {
      const lines = clusters
        .filter(({ name }) => !standings.get(name)?.isHidden)
        .map((line) => lineOf(line, standings.get(line.name) ?? {}, since));
      const whole = [...standings.values()].filter(({ grant, moot }) => grant === 'all' || moot);
      // The count of objects to judge is the whole fleet's, and the hub's cause follows a colon.
      const counts = whole.length === fleetSize && rules;
      const told = rules && { ...counts, message: rules.message.replace(/: .*/s, '.') };
      return { ...coverageOf(lines), ...(told && { rules: told }) };
    },
  };
}

function lineOf(line: ClusterCoverage, standing: ClusterAccess, since: string): ClusterCoverage {
  const { grant, isEnough, isUndecided, failure, isUnexplored, moot } = standing;
  const { name, state, unselected, unselectedKinds } = line;
  if (grant === 'all') return line;
  if (moot) return { name, since, state: moot, message: MOOT[moot] };
  if (isUndecided) return { name, since, state: 'syncing', message: 'checking your permissions' };
  const unchecked = failure && `${UNCHECKED}: ${failure}`;
  if (unchecked && !grant) return { name, since, state: 'unreachable', message: unchecked };

  const advice = isUnexplored ? '; choose a namespace to have it checked' : '';
  const cut = { name, since, cutByRights: true as const };
  if (!grant)
    return { ...cut, state: 'forbidden', message: `not within your permissions${advice}` };
  const cause = PLAIN_CAUSES[state] ?? '';
  if (isEnough || !isCurrent(state)) {
    return {
      name,
      state,
      since: line.since,
      message: cause,
      ...(unselected && { unselected, unselectedKinds }),
    };
  }
  const covered = `your permissions cover only ${listSome([...grant], 5)}${advice}`;
  const message = [covered, cause, unchecked && `elsewhere, ${unchecked}`].filter(Boolean);
  return { ...cut, state: 'partial', message: message.join('; ') };
}
