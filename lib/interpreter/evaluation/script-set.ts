import type { Target } from '@/lib/api/features/rule';
import type { RuleSet } from '@/lib/interpreter/rules/rule-set';
import type { Runner } from '@/lib/interpreter/sandbox/runner';
import type { Script } from '@/lib/interpreter/script';
import { apiVersionOf, type ServedResource } from '@/lib/kube/reference';

/** The scripts that run on each object of one kind at one version. */
export interface ScriptSet {
  /**
   * Changes whenever the scripts might give another result for the same object. A row that has this
   * generation is up to date. It is null where rows stay as they were ingested.
   */
  generation: string | null;
  /** `health` and `scale`, where they exist. */
  scripts: Script[];
  health?: Script;
  scale?: Script;
  target?: Target;
  /** The rules have not loaded, and one of them might overrule the built-in health. */
  withholdsHealth?: boolean;
}

export const NO_SCRIPTS: ScriptSet = { generation: null, scripts: [] };
export const RULES_UNKNOWN: ScriptSet = {
  generation: 'withheld',
  scripts: [],
  withholdsHealth: true,
};

/** A script that reads the clock runs again this often, though no object has changed. */
export const CLOCK_PERIOD_MS = 60_000;
const CLOCK_MARK = '@';

export function scriptSetFor(
  target: Target,
  rules: RuleSet,
  runner: Runner,
  now: number,
): ScriptSet {
  const { InterpretReplica, InterpretComponent } = rules.scriptsFor(target);
  const health = rules.healthScriptFor(target);
  const scale = (InterpretReplica ?? InterpretComponent)?.[0];
  const scripts = [health, scale].filter((script) => script !== undefined);
  if (scripts.length === 0) return NO_SCRIPTS;
  const versions = scripts.map((script) => runner.versionOf(script));
  const period = scripts.some((one) => one.readsClock) ? Math.floor(now / CLOCK_PERIOD_MS) : '';
  const generation = `${target.apiVersion} ${versions.join(' ')}${CLOCK_MARK}${period}`;
  return { generation, scripts, health, scale, target };
}

/** The part of a generation that names the scripts. */
export function withoutClock(generation: string | null): string | null {
  return generation && generation.slice(0, generation.lastIndexOf(CLOCK_MARK) + 1 || undefined);
}

/** The type at which each cluster's objects are read. Equal types are one object. */
export function targetsByCluster(
  served: Iterable<[cluster: string, ServedResource]>,
): Map<string, Target> {
  const targets = new Map<string, Target>();
  const distinct = new Map<string, Target>();
  for (const [cluster, resource] of served) {
    const key = `${resource.version} ${resource.kind}`;
    if (!distinct.has(key))
      distinct.set(key, { apiVersion: apiVersionOf(resource), kind: resource.kind });
    targets.set(cluster, distinct.get(key)!);
  }
  return targets;
}
