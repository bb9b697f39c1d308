import type { Target } from '@/lib/api/rule';
import type { CachedKind } from '@/lib/cache/cached-kind';
import type { RuleSet } from '@/lib/interpreter/rules/rule-set';
import type { Runner } from '@/lib/interpreter/sandbox/runner';
import type { Script } from '@/lib/interpreter/script';
import { apiVersionOf } from '@/lib/kube/reference';

/** What is to be worked out for each row of one kind at one version. */
export interface Duty {
  /** A row that bears it is up to date. Null where rows stay as they were ingested. */
  stamp: string | null;
  /** `health` and `scale`, as far as there are any. */
  scripts: Script[];
  health?: Script;
  scale?: Script;
  target?: Target;
  /** The rules are not known, and one of them might overrule the native health. */
  withholdsHealth?: boolean;
}

export const NO_DUTY: Duty = { stamp: null, scripts: [] };
export const WITHHOLDING: Duty = { stamp: 'withheld', scripts: [], withholdsHealth: true };

/** A script that can read the clock may change its mind about an object that has not changed. */
const CLOCK_MS = 60_000;
const CLOCK_MARK = '@';

export function dutyFor(target: Target, rules: RuleSet, runner: Runner): Duty {
  const { InterpretReplica, InterpretComponent } = rules.scriptsFor(target);
  const health = rules.healthScriptFor(target);
  const scale = (InterpretReplica ?? InterpretComponent)?.[0];
  const scripts = [health, scale].filter((script) => script !== undefined);
  if (scripts.length === 0) return NO_DUTY;
  const versions = scripts.map((script) => runner.versionOf(script));
  const minute = scripts.some((one) => one.readsClock) ? Math.floor(Date.now() / CLOCK_MS) : '';
  const stamp = `${target.apiVersion} ${versions.join(' ')}${CLOCK_MARK}${minute}`;
  return { stamp, scripts, health, scale, target };
}

/** The part of a stamp that names the scripts. */
export function withoutClock(stamp: string | null): string | null {
  return stamp && stamp.slice(0, stamp.lastIndexOf(CLOCK_MARK) + 1 || undefined);
}

/** The type at which each cluster's objects are read. */
export function targetsByCluster({ informerSets }: CachedKind): Map<string, Target> {
  const targets = new Map<string, Target>();
  const distinct = new Map<string, Target>();
  for (const [cluster, { plan }] of informerSets) {
    if (!plan) continue;
    const { served } = plan.projection;
    const key = `${served.version} ${served.kind}`;
    if (!distinct.has(key))
      distinct.set(key, { apiVersion: apiVersionOf(served), kind: served.kind });
    targets.set(cluster, distinct.get(key)!);
  }
  return targets;
}
