import { groupByKey } from '@/lib/kube/group-by';

export function sumOf<Item>(items: Item[], of: (item: Item) => number | undefined): number {
  return items.reduce((sum, item) => sum + (of(item) ?? 0), 0);
}

/** Groups the items by key, in the order in which the keys first appear. */
export function groupBy<Item>(items: Item[], keyOf: (item: Item) => unknown): Item[][] {
  return [...groupByKey(items, keyOf).values()];
}

/** The sum for each key, in the order in which the keys first come. */
export function sumByKey<Key>(counts: Iterable<readonly [Key, number]>): Map<Key, number> {
  const sums = new Map<Key, number>();
  for (const [key, count] of counts) sums.set(key, (sums.get(key) ?? 0) + count);
  return sums;
}
