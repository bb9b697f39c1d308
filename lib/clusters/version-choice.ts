import type { Catalog } from '@/lib/sources/catalog';

/**
 * A cluster's catalog with some kinds at other versions than it prefers. A kind has one cache, so
 * tables, rules and objects all see the version that a pin has asked for.
 */
export class VersionChoice {
  private wanted: ReadonlyMap<string, string | undefined> = new Map();
  private last: { discovered: Catalog; changes: string; chosen: Catalog } | undefined;

  /** Undefined before the first discovery. */
  choose(wanted: ReadonlyMap<string, string | undefined>): Catalog | undefined {
    this.wanted = wanted;
    return this.last && this.apply(this.last.discovered);
  }

  /** The same object for as long as it says the same. */
  apply(discovered: Catalog): Catalog {
    const changed = [...this.wanted].flatMap(([id, version]) => {
      const served = discovered.resources.get(id);
      return served && version && version !== served.version
        ? [[id, { ...served, version }] as const]
        : [];
    });
    const changes = JSON.stringify(changed);
    if (this.last?.discovered !== discovered || this.last.changes !== changes) {
      const resources = new Map([...discovered.resources, ...changed]);
      this.last = { discovered, changes, chosen: { ...discovered, resources } };
    }
    return this.last.chosen;
  }
}
