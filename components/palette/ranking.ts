interface Named {
  title: string;
  names?: string[];
}

export interface Group<Item> {
  heading: string;
  items: Item[];
}

const ITEMS_IN_A_GROUP = 12;

function scoreOf({ title, names = [] }: Named, search: string): number {
  const all = [title.toLowerCase(), ...names];
  if (all.includes(search)) return 3;
  if (all.some((name) => name.startsWith(search))) return 2;
  return search.split(/\s+/).every((word) => all.some((name) => name.includes(word))) ? 1 : 0;
}

/**
 * Ranks exact matches above prefixes, and those above substrings. Ties keep their order, and empty
 * groups are dropped.
 */
export function rankGroups<Item extends Named>(groups: Group<Item>[], text: string): Group<Item>[] {
  const search = text.trim().toLowerCase();
  const best = (scored: { score: number }[]) => scored[0]?.score ?? 0;
  return groups
    .map(({ heading, items }) => ({
      heading,
      scored: items
        .map((item) => ({ item, score: search ? scoreOf(item, search) : 1 }))
        .filter(({ score }) => score > 0)
        .sort((one, other) => other.score - one.score)
        .slice(0, ITEMS_IN_A_GROUP),
    }))
    .filter(({ scored }) => scored.length > 0)
    .sort((one, other) => best(other.scored) - best(one.scored))
    .map(({ heading, scored }) => ({ heading, items: scored.map(({ item }) => item) }));
}
