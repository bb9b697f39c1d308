import type { Scope } from '@/lib/access/scope';
import {
  coverageOf,
  isCurrent,
  UNCHECKED,
  type ClusterCoverage,
  type Coverage,
  type RuleCoverage,
} from '@/lib/api/coverage';
import { listSome, PAUSED, NOT_SERVED } from '@/lib/clusters/status';

/** What the reviews say of one user, kind and cluster. */
export interface ClusterAccess {
  grant?: 'all' | ReadonlySet<string>;
  /** The grant covers every namespace that was asked for. */
  isEnough?: boolean;
  isUndecided?: boolean;
  failure?: string;
  /** Other namespaces may be allowed, and are reviewed only if they are asked for. */
  isUnexplored?: boolean;
  /** Why permissions do not matter: the cluster is paused, or does not serve the kind. */
  unavailable?: 'paused' | 'absent';
  /** This user may not even know the cluster's name. */
  isHidden?: boolean;
}

const UNAVAILABLE = { paused: PAUSED, absent: NOT_SERVED };

/** These replace the cache's own messages, which may name namespaces and objects. */
const PLAIN_CAUSES: Partial<Record<ClusterCoverage['state'], string>> = {
  syncing: 'listing',
  stale: 'its watch was lost',
  unreachable: 'it cannot be listed',
  forbidden: "Fleetglass's account may not list it",
  partial: 'not all of it is cached',
  uncached: 'it is not cached',
};

/** These leave out the cause, which may be a hub's error. */
const PLAIN_RULE_MESSAGES: Partial<Record<RuleCoverage['reason'], string>> = {
  RulesNotLoaded: 'The rules are not loaded.',
  RulesOutOfDate: 'The rules may be out of date.',
};

/** `since` is given to the states that permissions cause. */
export function scopeOf(
  access: Map<string, ClusterAccess>,
  fleetSize: number,
  since: string,
): Scope {
  let key: string | undefined;
  const grants = (): unknown[] =>
    [...access].flatMap(([cluster, { grant }]) =>
      grant ? [[cluster, grant === 'all' ? grant : [...grant]]] : [],
    );
  return {
    get key() {
      return (key ??= JSON.stringify(grants()));
    },
    namespacesIn: (cluster) => access.get(cluster)?.grant,
    qualify({ clusters, rules }): Coverage {
      const lines = clusters
        .filter(({ name }) => !access.get(name)?.isHidden)
        .map((line) => lineOf(line, access.get(line.name) ?? {}, since));
      if (!rules) return coverageOf(lines);
      const open = [...access.values()].filter(
        ({ grant, unavailable }) => grant === 'all' || unavailable,
      );
      return { ...coverageOf(lines), rules: plainRules(rules, open.length === fleetSize) };
    },
  };
}

/** The counts are those of the whole fleet, so they are only for a user who may see all of it. */
function plainRules({ reason, message, ...counts }: RuleCoverage, seesAll: boolean): RuleCoverage {
  return { reason, message: PLAIN_RULE_MESSAGES[reason] ?? message, ...(seesAll && counts) };
}

function lineOf(line: ClusterCoverage, access: ClusterAccess, since: string): ClusterCoverage {
  const { grant, isEnough, isUndecided, failure, isUnexplored, unavailable } = access;
  const { name, state, unselected, unselectedKinds } = line;
  if (grant === 'all') return line;
  if (unavailable) return { name, since, ...UNAVAILABLE[unavailable] };
  if (isUndecided)
    return {
      name,
      since,
      state: 'syncing',
      reason: 'CheckingPermissions',
      message: 'checking your permissions',
    };
  const unchecked = failure && `${UNCHECKED}: ${failure}`;
  if (unchecked && !grant)
    return {
      name,
      since,
      state: 'unreachable',
      reason: 'PermissionsUnchecked',
      message: unchecked,
    };

  const advice = isUnexplored ? '; choose a namespace to have it checked' : '';
  const cutLine = (cutState: 'forbidden' | 'partial', message: string): ClusterCoverage => {
    return { name, since, reason: 'NotPermitted', cutByRights: true, state: cutState, message };
  };
  if (!grant) return cutLine('forbidden', `not within your permissions${advice}`);
  const cause = PLAIN_CAUSES[state] ?? '';
  if (isEnough || !isCurrent(state)) {
    return {
      name,
      state,
      since: line.since,
      ...(cause && { reason: unselected ? 'NotSelected' : 'CauseHidden' }),
      message: cause,
      ...(unselected && { unselected, unselectedKinds }),
    };
  }
  let message = `${describeGrant(grant)}${advice}`;
  if (cause) message += `; ${cause}`;
  if (unchecked) message += `; elsewhere, ${unchecked}`;
  return cutLine('partial', message);
}

/** A kept grant is described for every kind in every answer. */
const descriptions = new WeakMap<ReadonlySet<string>, string>();

function describeGrant(grant: ReadonlySet<string>): string {
  const description =
    descriptions.get(grant) ?? `your permissions cover only ${listSome([...grant], 5)}`;
  descriptions.set(grant, description);
  return description;
}
