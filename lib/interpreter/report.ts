import type { Permissions } from '@/lib/access/scope';
import type { InterpreterInfo, InterpreterList } from '@/lib/api/interpreters';
import type { Rule } from '@/lib/api/rule';
import type { CachedKind } from '@/lib/cache/cached-kind';
import type { Fleet } from '@/lib/cache/fleet';
import { listSome, unselectedStatus } from '@/lib/clusters/status';
import { oneOf } from '@/lib/query/filter';
import { ownedFilters } from '@/lib/query/owned';
import { matchingSlots } from '@/lib/query/select/scan';
import { importOf } from './import/annotations';
import type { RuleEntry, Snapshot } from './rules/config-manager';
import { reachOf, servedTargets } from './rules/reach';
import { scriptsOf, type RuleSet } from './rules/rule-set';
import type { Runner } from './sandbox/runner';

/** These figures are of all that a rule has judged, and its errors may quote any of it. */
const WITHHELD = {
  objects: 0,
  errors: 0,
  lastError: '',
  calls: 0,
  millisecondsPerCall: null,
  isWithheld: true,
  note: 'Its figures are not shown, because you may not list all that it judges.',
};

export function mayListAll({ caches }: Fleet, permissions: Permissions, kind: string): boolean {
  const placed = [...(caches.find(kind)?.informerSets ?? [])];
  const clusters = placed.filter(([, { hasList }]) => hasList).map(([name]) => name);
  const scope = permissions.of(kind, { clusters });
  return clusters.every((name) => scope.namespacesIn(name) === 'all');
}

/** How each rule is doing, and which kinds have none. */
export function reportRules(
  fleet: Fleet,
  { entries, rules }: Snapshot,
  runner: Runner,
  permissions: Permissions,
): Pick<InterpreterList, 'items' | 'unruled' | 'uncached'> {
  const ruled = new Set(rules.rules.flatMap((rule) => reachOf(fleet, rule)));
  return {
    items: [...entries.values()].map((entry) => {
      const info = reportRule(fleet, entry, rules, runner);
      const isOpen = info.kinds.every((kind) => mayListAll(fleet, permissions, kind));
      return isOpen ? info : { ...info, ...WITHHELD };
    }),
    unruled: servedTargets(fleet)
      .filter((served) => !ruled.has(served) && fleet.facts.isCustom(served.info))
      .map(({ info, target, clusters }) => ({ kind: info.id, target, clusters: clusters.length })),
    uncached: fleet.clusters.all().flatMap((member) => {
      const { name, status } = member;
      const unselectedKinds = [...ruled]
        .filter(({ clusters }) => clusters.includes(name))
        .filter(({ info }) => {
          const extent = fleet.policy.extentOf(info, member);
          return extent !== 'all' && extent !== 'pending';
        })
        .map(({ info }) => info.id);
      const left = unselectedStatus(`the registries leave out ${listSome(unselectedKinds)}`);
      return unselectedKinds.length > 0
        ? [{ name, ...left, since: status.since, unselectedKinds }]
        : [];
    }),
  };
}

function reportRule(
  fleet: Fleet,
  { object, rule, problem = '' }: RuleEntry,
  rules: RuleSet,
  runner: Runner,
): InterpreterInfo {
  const reach = reachOf(fleet, rule);
  const kinds = [...new Set(reach.map(({ info }) => info.id))];
  const objects = reach.flatMap(({ info, clusters }) =>
    clusters.map((cluster) => countOwn(fleet.caches.find(info.id), 'cluster', cluster)),
  );
  const scripts = scriptsOf(rule);
  const records = scripts.flatMap((script) => runner.recordOf(script) ?? []);
  const calls = sum(records.map((record) => record.calls));
  const targets = reach.map(({ target }) => target);
  return {
    name: rule.name,
    resourceVersion: object.metadata.resourceVersion ?? '',
    target: rule.target,
    operations: scripts.map(({ purpose }) => purpose),
    problem,
    kinds,
    importedAt: importOf(object),
    shadowed: rules.shadowsOf(rule, targets),
    note: problem || reach.length > 0 ? '' : whyUnused(fleet, rule),
    objects: sum(objects),
    errors: sum(kinds.map((id) => countOwn(fleet.caches.find(id), 'failedRule', rule.name))),
    lastError: records.find(({ lastError }) => lastError)?.lastError ?? '',
    calls,
    millisecondsPerCall: calls ? sum(records.map((one) => one.milliseconds)) / calls : null,
    suspended: scripts.some((script) => runner.isSuspended(script)),
  };
}

function countOwn(kind: CachedKind | undefined, field: string, value: string): number {
  if (!kind) return 0;
  const filters = [oneOf(field, [value]), ...ownedFilters(kind)];
  return matchingSlots(kind.store.table, { type: 'all', filters }).length;
}

/** A target names one version, and each cluster is read at the one that it prefers. */
function whyUnused(fleet: Fleet, { target }: Rule): string {
  const others = servedTargets(fleet)
    .filter((served) => served.target.kind.toLowerCase() === target.kind.toLowerCase())
    .map((served) => `${served.target.apiVersion} ${served.target.kind}`);
  return others.length > 0
    ? `The fleet is read as ${others.join(' and ')}, and a target must match exactly.`
    : 'No cluster serves this kind.';
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
