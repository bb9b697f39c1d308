import { compareText, naturalKey } from '@/lib/kube/text';
import { valuesAtRanks } from '@/lib/query/select/nth';

/** A text that orders as the values do: naturally, and with no value last. */
function keyOf(values: (string | null)[]): string {
  let key = '';
  for (const value of values) key += value === null ? '\x02' : `\x01${naturalKey(value)}\0`;
  return key;
}

/**
 * The `most` largest groups in order, each named by its index in `sizes`. Those of one size go by
 * their values. It sorts only the groups that may be among them.
 */
export function largestOf(
  sizes: Float64Array,
  most: number,
  valuesOf: (group: number) => (string | null)[],
): number[] {
  const rank = sizes.length - most;
  const [smallest] = rank > 0 ? valuesAtRanks(sizes, rank, rank) : [-Infinity];
  type Entry = { group: number; size: number; key: string };
  const compare = (one: Entry, other: Entry): number =>
    other.size - one.size || compareText(one.key, other.key);
  let best: Entry[] = [];
  let last: Entry | undefined;
  for (let group = 0; group < sizes.length; group++) {
    if (sizes[group]! < smallest) continue;
    const entry = { group, size: sizes[group]!, key: keyOf(valuesOf(group)) };
    if ((last && compare(entry, last) > 0) || best.push(entry) < 4 * most) continue;
    best = best.sort(compare).slice(0, most);
    last = best.at(-1);
  }
  return best
    .sort(compare)
    .slice(0, most)
    .map(({ group }) => group);
}
