import { type Permissions, EVERYTHING } from '@/lib/access/scope';
import type { InterpreterInfo, InterpreterList } from '@/lib/api/features/interpreters';
import type { Rule } from '@/lib/api/features/rule';
import type { Fleet } from '@/lib/cache/fleet';
import { listSome } from '@/lib/clusters/status';
import { oneOf } from '@/lib/query/filter';
import type { LiveReader } from '@/lib/query/reader';
import type { Readers } from '@/lib/query/readers';
import { groupBy, sumOf } from '@/lib/scatter/aggregate';
import type { ShardResults } from '@/lib/scatter/shard-results';
import { importOf } from './import/annotations';
import type { RuleEntry, Snapshot } from './rules/config-manager';
import { reachOf, servedTargets } from './rules/reach';
import { scriptsOf, type RuleSet } from './rules/rule-set';
import type { Runner } from './sandbox/runner';

/**
 * These figures are about all objects that a rule applies to, and its errors may quote any of them.
 */
const WITHHELD = {
  objects: 0,
  errors: 0,
  lastError: '',
  calls: 0,
  millisecondsPerCall: null,
  isWithheld: true,
  note: 'Its figures are not shown, because you may not list all objects that it applies to.',
};

export function mayListAll(readers: Readers, permissions: Permissions, kind: string): boolean {
  const reader = openWhole(readers, kind);
  const clusters = reader?.clusters.filter((name) => reader.hasList(name)) ?? [];
  const scope = permissions.of(kind, { clusters });
  return clusters.every((name) => scope.namespacesIn(name) === 'all');
}

/** This replica's share of a kind in every cluster, if the kind is cached. */
function openWhole(readers: Readers, kindId: string): LiveReader | undefined {
  const kind = readers.cachedKinds().find(({ id }) => id === kindId);
  return (
    kind &&
    readers.open({ kind, clusters: readers.clusters.names(), namespaces: [], scope: EVERYTHING })
  );
}

/** How each rule is doing, and which kinds have none. */
export function reportRules(
  readers: Readers,
  cache: Pick<Fleet, 'facts' | 'policy'>,
  { entries, rules }: Snapshot,
  runner: Runner,
  permissions: Permissions,
): Pick<InterpreterList, 'items' | 'unruled' | 'uncached'> {
  const ruled = new Set(rules.rules.flatMap((rule) => reachOf(readers, rule)));
  return {
    items: [...entries.values()].map((entry) => {
      const info = reportRule(readers, entry, rules, runner);
      const isOpen = info.kinds.every((kind) => mayListAll(readers, permissions, kind));
      return isOpen ? info : { ...info, ...WITHHELD };
    }),
    unruled: servedTargets(readers)
      .filter((served) => !ruled.has(served) && cache.facts.isCustom(served.info))
      .map(({ info, target, clusters }) => ({ kind: info.id, target, clusters: clusters.length })),
    uncached: readers.clusters.all().flatMap((cluster) => {
      const { name, status } = cluster;
      const unselectedKinds = [...ruled]
        .filter(({ clusters }) => clusters.includes(name))
        .filter(({ info }) => {
          const extent = cache.policy.extentOf(info, cluster);
          return extent !== 'all' && extent !== 'pending';
        })
        .map(({ info }) => info.id);
      const message = `the registries leave out ${listSome(unselectedKinds)}`;
      const left = { state: 'uncached', reason: 'NotSelected', message, unselected: true } as const;
      return unselectedKinds.length > 0
        ? [{ name, ...left, since: status.since, unselectedKinds }]
        : [];
    }),
  };
}

function reportRule(
  readers: Readers,
  { object, rule, problem = '' }: RuleEntry,
  rules: RuleSet,
  runner: Runner,
): InterpreterInfo {
  const reach = reachOf(readers, rule);
  const kinds = [...new Set(reach.map(({ info }) => info.id))];
  const objects = reach.flatMap(({ info, clusters }) => {
    const reader = openWhole(readers, info.id);
    const counts = new Map(reader?.countBy({ id: 'cluster' }, reader.select()));
    return clusters.map((cluster) => counts.get(cluster) ?? 0);
  });
  const failed = oneOf('failedRule', [rule.name]);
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
    note: problem || reach.length > 0 ? '' : whyUnused(readers, rule),
    objects: sum(objects),
    errors: sum(kinds.map((id) => openWhole(readers, id)?.select(failed).length ?? 0)),
    lastError: records.find(({ lastError }) => lastError)?.lastError ?? '',
    calls,
    millisecondsPerCall: calls ? sum(records.map((one) => one.milliseconds)) / calls : null,
    suspended: scripts.some((script) => runner.isSuspended(script)),
  };
}

/** A target names one version, and each cluster is read at the one that it prefers. */
function whyUnused(readers: Readers, { target }: Rule): string {
  const others = servedTargets(readers)
    .filter((served) => served.target.kind.toLowerCase() === target.kind.toLowerCase())
    .map((served) => `${served.target.apiVersion} ${served.target.kind}`);
  return others.length > 0
    ? `The fleet is read as ${others.join(' and ')}, and a target must match exactly.`
    : 'No cluster serves this kind.';
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

/** This replica's rules, with the figures of all shards. */
export function mergeRuleLists({
  own,
  parts,
  shards,
}: ShardResults<InterpreterList>): InterpreterList {
  const judging = groupBy(
    parts.flatMap((part) => part.judging),
    ({ kind }) => kind,
  ).map((alike) => ({
    ...alike[0]!,
    done: sumOf(alike, ({ done }) => done),
    total: sumOf(alike, ({ total }) => total),
  }));
  const all = parts.flatMap((part) => part.items);
  const items = own.items.map((rule) =>
    mergeRule(
      rule,
      all.filter(({ name }) => name === rule.name),
    ),
  );
  return { ...own, items, judging, shards };
}

function mergeRule(own: InterpreterInfo, alike: InterpreterInfo[]): InterpreterInfo {
  const withheld = alike.find(({ isWithheld }) => isWithheld);
  if (withheld) return withheld;
  const calls = sumOf(alike, (one) => one.calls);
  const milliseconds = sumOf(alike, (one) => one.calls * (one.millisecondsPerCall ?? 0));
  return {
    ...own,
    calls,
    millisecondsPerCall: calls ? milliseconds / calls : null,
    objects: sumOf(alike, ({ objects }) => objects),
    errors: sumOf(alike, ({ errors }) => errors),
    lastError: alike.find(({ lastError }) => lastError)?.lastError ?? '',
    suspended: alike.some(({ suspended }) => suspended),
  };
}
