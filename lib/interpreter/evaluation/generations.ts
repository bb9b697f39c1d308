import type { SharedColumn } from '@/lib/storage/columns/shared-column';
import type { Table } from '@/lib/storage/table';
import { PENDING } from './fields';
import type { ScriptSet } from './script-set';

/** By cluster. */
export type ScriptSets = ReadonlyMap<string, ScriptSet>;

function generationsOf(table: Table): SharedColumn | undefined {
  return table.sharedColumn('ruleGeneration');
}

export function rowsOfCluster({ cluster: { dictionary } }: Table, name: string): number {
  return dictionary.usesOf(dictionary.codeOf(name) ?? 0);
}

/** How many rows lack their cluster's generation. It reads only the dictionaries' counts, so it is quick at any size. */
export function countOutdated(
  table: Table,
  sets: ScriptSets,
  simplify = (generation: string | null): string | null => generation,
): number {
  const lacking = new Map<string | null, number>();
  const add = (generation: string | null, rows: number): void =>
    void lacking.set(simplify(generation), (lacking.get(simplify(generation)) ?? 0) + rows);
  for (const [cluster, { generation }] of sets) add(generation, rowsOfCluster(table, cluster));
  add(null, -table.size);
  const dictionary = generationsOf(table)?.dictionary;
  dictionary?.values.forEach((generation, code) => {
    if (generation === null) return;
    add(generation, -dictionary.usesOf(code));
    add(null, dictionary.usesOf(code));
  });
  return [...lacking.values()].reduce((sum, rows) => sum + Math.max(rows, 0), 0);
}

/** Returns a function that gives the scripts which must run on an outdated row. It holds until the table changes. */
export function scriptsDue(
  table: Table,
  sets: ScriptSets,
): (slot: number) => ScriptSet | undefined {
  const generations = generationsOf(table);
  const { codes, dictionary } = table.cluster;
  const byCode = dictionary.values.map((name) => (name === null ? undefined : sets.get(name)));
  const wanted = Int32Array.from(byCode, (set) =>
    set?.generation ? (generations?.dictionary.codeOf(set.generation) ?? -1) : 0,
  );
  return (slot) => {
    const cluster = codes[slot]!;
    return (generations?.codes[slot] ?? 0) === wanted[cluster] ? undefined : byCode[cluster];
  };
}

/** The clusters that have a row which no script has seen yet. */
export function clustersWithPendingRows(table: Table): Set<string | null> {
  const generations = generationsOf(table);
  const pending = generations?.dictionary.codeOf(PENDING);
  if (!generations || pending === undefined) return new Set();
  const { codes, dictionary } = table.cluster;
  const isPending = new Uint8Array(dictionary.values.length);
  for (let slot = 0; slot < codes.length; slot++) {
    if (generations.codes[slot] === pending) isPending[codes[slot]!] = 1;
  }
  return new Set(dictionary.values.filter((_, code) => isPending[code]));
}
