/**
 * These colours are far apart in hue or lightness. Green, amber and red are reserved for health.
 */
const COLOURS = ['#2563eb', '#22d3ee', '#a21caf', '#f9a8d4', '#64748b', '#8b5e34', 'var(--ink)'];

const PAIRS = COLOURS.flatMap((top) =>
  COLOURS.filter((bottom) => bottom !== top).map(
    (bottom) => `linear-gradient(${top} 50%, ${bottom} 50%)`,
  ),
);

/** FNV-1a. */
function hashOf(name: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < name.length; index++) {
    hash = Math.imul(hash ^ name.charCodeAt(index), 0x01000193);
  }
  return hash >>> 16;
}

const assigned = new WeakMap<readonly string[], Map<string, string>>();

/**
 * Returns a cluster's colour mark as a CSS background. The name's hash picks a colour, or the next
 * free one, and pairs of colours are used once all are taken. Marks repeat only past 49 clusters.
 */
export function colourOf(name: string, fleet: readonly string[]): string | undefined {
  if (!assigned.has(fleet)) {
    const colours = new Map<string, string>();
    const taken = new Set<string>();
    for (const one of fleet.toSorted()) {
      if (taken.size === COLOURS.length + PAIRS.length) taken.clear();
      const choices = taken.size < COLOURS.length ? COLOURS : PAIRS;
      let at = hashOf(one);
      while (taken.has(choices[at % choices.length]!)) at++;
      colours.set(one, choices[at % choices.length]!);
      taken.add(colours.get(one)!);
    }
    assigned.set(fleet, colours);
  }
  return assigned.get(fleet)!.get(name);
}
