import { worstFirst } from '@/components/fleet/cluster-state';
import type { CacheEntry } from '@/lib/api/features/cache';

/** The values in a row of the Cache page, for one cluster or summed over many. */
export type Figures = Pick<
  CacheEntry,
  'state' | 'objects' | 'bytes' | 'changesPerSecond' | 'lastEventAt' | 'relists'
>;

export interface KindTotals extends Figures {
  kind: string;
  entries: CacheEntry[];
}

export function sumOf<Key extends string>(items: Record<Key, number>[], key: Key): number {
  return items.reduce((sum, item) => sum + item[key], 0);
}

/** A kind is in the worst state of the clusters that serve it. */
function totalsOf(kind: string, entries: CacheEntry[]): KindTotals {
  const [worst] = worstFirst(entries.filter(({ state }) => state !== 'absent'));
  const times = entries.flatMap(({ lastEventAt }) => lastEventAt ?? []);
  return {
    kind,
    entries,
    state: worst?.state ?? 'absent',
    objects: sumOf(entries, 'objects'),
    bytes: sumOf(entries, 'bytes'),
    changesPerSecond: sumOf(entries, 'changesPerSecond'),
    lastEventAt: times.sort().at(-1) ?? null,
    relists: sumOf(entries, 'relists'),
  };
}

export function totalsByKind(entries: CacheEntry[]): KindTotals[] {
  const byKind = new Map<string, CacheEntry[]>();
  for (const entry of entries) {
    const group = byKind.get(entry.kind);
    if (group) group.push(entry);
    else byKind.set(entry.kind, [entry]);
  }
  return [...byKind].map(([kind, group]) => totalsOf(kind, group));
}
