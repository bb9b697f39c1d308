import type { KindInfo } from '@/lib/api/features/fleet';
import type { Rule, Target } from '@/lib/api/features/rule';
import type { KindDirectory } from '@/lib/clusters/kind-directory';
import { apiVersionOf } from '@/lib/kube/reference';
import type { Readers } from '@/lib/query/readers';
import { appliesTo } from './rule-set';

/** A kind of the fleet at one of the versions that are read, and the clusters that give that one. */
export interface ServedTarget {
  info: KindInfo;
  target: Target;
  clusters: string[];
}

interface Known {
  targets: ServedTarget[];
  byRule: WeakMap<Rule, ServedTarget[]>;
}

/** Hundreds of rules against hundreds of kinds are matched once for each change of either. */
const known = new WeakMap<KindDirectory, Known>();

function knownOf({ directory, clusters }: Readers): Known {
  if (!known.has(directory)) {
    const targets = directory.served.flatMap((info) =>
      info.versions.map((version) => ({
        info,
        target: { apiVersion: apiVersionOf({ ...info, version }), kind: info.kind },
        clusters: info.clusters.filter(
          (name) => clusters.find(name)?.catalog?.resources.get(info.id)?.version === version,
        ),
      })),
    );
    known.set(directory, { targets, byRule: new WeakMap() });
  }
  return known.get(directory)!;
}

export function servedTargets(readers: Readers): ServedTarget[] {
  return knownOf(readers).targets;
}

/** What in the fleet a rule applies to. */
export function reachOf(readers: Readers, rule: Rule): ServedTarget[] {
  const { targets, byRule } = knownOf(readers);
  if (!byRule.has(rule))
    byRule.set(
      rule,
      targets.filter(({ target }) => appliesTo(rule, target)),
    );
  return byRule.get(rule)!;
}
