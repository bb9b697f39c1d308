/** Every row has these beside its cells, and `sort` and `q` know them by these names. */
const RESERVED_IDS = new Set(['cluster', 'namespace', 'name', 'health']);

/** The id for a heading: `Nominated Node` is `nominated-node`, or on a clash `nominated-node-2`. */
export function freeColumnId(title: string, isTaken: (id: string) => boolean): string {
  const base = title.toLowerCase().replace(/\s/g, '-');
  let id = base;
  for (let suffix = 2; RESERVED_IDS.has(id) || isTaken(id); suffix++) id = `${base}-${suffix}`;
  return id;
}
