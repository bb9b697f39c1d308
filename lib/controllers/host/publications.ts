import type { InstanceName } from '@/lib/api/features/controllers';
import { Revision } from '@/lib/async/changes';
import type { DerivedEventType, ObjectKey } from '@/lib/controllers/definition';
import { instanceId, keyId, type InstanceReport } from '@/lib/controllers/protocol';

interface Published {
  cluster: string;
  byKey: Map<string, { run: string; types: DerivedEventType[] }>;
  /** The run after which the entries of earlier runs were last removed. */
  sweptFor?: string;
}

/**
 * What the instances have published. It is kept on this thread, and what one run published stays
 * until the next has reconciled every key, so neither a restart nor a dead worker empties a page.
 */
export class Publications {
  readonly changes = new Revision();
  private readonly byInstance = new Map<string, Published>();

  put(instance: InstanceName, run: string, key: ObjectKey, types: DerivedEventType[]): void {
    const id = instanceId(instance);
    const published: Published = this.byInstance.get(id) ?? {
      cluster: instance.cluster,
      byKey: new Map(),
    };
    this.byInstance.set(id, published);
    const before = published.byKey.get(keyId(key))?.types ?? [];
    if (JSON.stringify(before) !== JSON.stringify(types)) this.changes.raise();
    if (types.length > 0) published.byKey.set(keyId(key), { run, types });
    else published.byKey.delete(keyId(key));
  }

  /** Removes what was published by an instance that has gone, or by an earlier run of a settled one. */
  sweep(instances: InstanceReport[]): void {
    const byId = new Map(instances.map((instance) => [instanceId(instance), instance]));
    for (const [id, published] of this.byInstance) {
      const instance = byId.get(id);
      if (!instance) this.byInstance.delete(id);
      else if (!instance.isSettled || published.sweptFor === instance.run) continue;
      published.sweptFor = instance?.run;
      for (const [key, { run }] of published.byKey) {
        if (run !== instance?.run && published.byKey.delete(key)) this.changes.raise();
      }
    }
  }

  *all(): Generator<[cluster: string, type: DerivedEventType]> {
    for (const { cluster, byKey } of this.byInstance.values()) {
      for (const { types } of byKey.values()) for (const type of types) yield [cluster, type];
    }
  }
}
