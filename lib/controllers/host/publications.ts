import type { InstanceName } from '@/lib/api/controllers';
import type { DerivedEventType, ObjectKey } from '@/lib/controllers/definition';
import { instanceId, keyId, type InstanceReport } from '@/lib/controllers/protocol';

interface Shelf {
  cluster: string;
  byKey: Map<string, { run: string; types: DerivedEventType[] }>;
  /** Nothing on it is from a run before this one. */
  sweptFor?: string;
}

/**
 * What the instances have published. It is kept on this thread, and what one run published stays
 * until the next has been over every key, so neither a restart nor a dead worker empties a page.
 */
export class Publications {
  /** Rises with each change. */
  revision = 0;
  private readonly shelves = new Map<string, Shelf>();

  put(instance: InstanceName, run: string, key: ObjectKey, types: DerivedEventType[]): void {
    const id = instanceId(instance);
    const shelf: Shelf = this.shelves.get(id) ?? { cluster: instance.cluster, byKey: new Map() };
    this.shelves.set(id, shelf);
    const before = shelf.byKey.get(keyId(key))?.types ?? [];
    if (JSON.stringify(before) !== JSON.stringify(types)) this.revision++;
    if (types.length > 0) shelf.byKey.set(keyId(key), { run, types });
    else shelf.byKey.delete(keyId(key));
  }

  /** Drops what no instance stands for any more. */
  sweep(instances: InstanceReport[]): void {
    const byId = new Map(instances.map((instance) => [instanceId(instance), instance]));
    for (const [id, shelf] of this.shelves) {
      const instance = byId.get(id);
      if (!instance) this.shelves.delete(id);
      else if (!instance.isSettled || shelf.sweptFor === instance.run) continue;
      shelf.sweptFor = instance?.run;
      for (const [key, { run }] of shelf.byKey) {
        if (run !== instance?.run && shelf.byKey.delete(key)) this.revision++;
      }
    }
  }

  *all(): Generator<[cluster: string, type: DerivedEventType]> {
    for (const { cluster, byKey } of this.shelves.values()) {
      for (const { types } of byKey.values()) for (const type of types) yield [cluster, type];
    }
  }
}
