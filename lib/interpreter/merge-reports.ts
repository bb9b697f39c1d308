import type { InterpreterInfo, InterpreterList } from '@/lib/api/interpreters';
import { groupBy, sumOf } from '@/lib/scatter/aggregate';
import type { ShardResults } from '@/lib/scatter/shard-results';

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
