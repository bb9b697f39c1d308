import { messageOf } from '@/lib/api/errors';
import type { InstanceName } from '@/lib/api/features/controllers';
import type {
  ControllerDefinition,
  ControllerSettings,
  CrdOutline,
} from '@/lib/controllers/definition';
import { instanceId, type InstanceReport } from '@/lib/controllers/protocol';
import { Instance } from './instance';
import type { RunContext } from './run';
import { WorkQueue } from './work-queue';

/**
 * An adjustment reads a CRD from the cache and waits for no cluster, so none can hold up the rest.
 */
const ADJUSTMENTS_AT_ONCE = 8;

/**
 * Keeps exactly one instance for each definition, cluster and CRD that the definition wants.
 *
 * The outlines alone decide which instances exist. Each instance is then adjusted to its full CRD
 * through a work queue, which never adjusts one instance concurrently, and retries a failure.
 */
export class Registry {
  settings: ControllerSettings = { writeEventTypes: false };
  /** By cluster and then by name. */
  private readonly crds = new Map<string, Map<string, CrdOutline>>();
  /** By cluster and then by id. */
  private readonly instances = new Map<string, Map<string, Instance>>();
  private readonly queue: WorkQueue<InstanceName>;

  constructor(
    private readonly definitions: readonly ControllerDefinition[],
    private readonly shared: RunContext,
    private readonly signal: AbortSignal,
  ) {
    this.queue = new WorkQueue({
      idOf: instanceId,
      workers: ADJUSTMENTS_AT_ONCE,
      backoff: shared.backoff,
      clock: shared.clock,
      signal,
      work: (name) => this.adjust(name),
      onDone: (name, failure) => {
        if (failure) this.find(name)?.halt({ state: 'failing', message: messageOf(failure.error) });
        shared.onChange();
      },
    });
  }

  setCrds(cluster: string, outlines: CrdOutline[]): void {
    const before = this.instances.get(cluster) ?? new Map<string, Instance>();
    const after = new Map<string, Instance>();
    for (const definition of this.definitions) {
      for (const { name: crd } of outlines.filter((outline) => mayWant(definition, outline))) {
        const name = { controller: definition.name, cluster, crd };
        const id = instanceId(name);
        after.set(id, before.get(id) ?? new Instance(name, definition, this.shared, this.signal));
      }
    }
    for (const [id, instance] of before) if (!after.has(id)) instance.stop();
    this.instances.set(cluster, after);
    this.crds.set(cluster, new Map(outlines.map((outline) => [outline.name, outline])));
    if (after.size === 0) for (const map of [this.instances, this.crds]) map.delete(cluster);
    for (const instance of after.values()) {
      if (instance.adjustedTo !== this.versionsFor(instance)) this.queue.add(instance.name);
    }
    this.shared.onChange();
  }

  restart(name: InstanceName): void {
    const instance = this.find(name);
    if (!instance) return;
    instance.halt({ state: 'starting', message: 'restarting' });
    this.queue.add(name);
  }

  report(): InstanceReport[] {
    return [...this.instances.values()].flatMap((own) =>
      [...own.values()].map((one) => one.report()),
    );
  }

  private find(name: InstanceName): Instance | undefined {
    return this.instances.get(name.cluster)?.get(instanceId(name));
  }

  private versionsFor({ name, ownedCrd }: Instance): string {
    const crds = this.crds.get(name.cluster);
    const names = [name.crd, ownedCrd ?? ''];
    return names.map((crd) => crds?.get(crd)?.resourceVersion).join();
  }

  private async adjust(name: InstanceName): Promise<void> {
    const instance = this.find(name);
    if (!instance) return;
    const { cache } = this.shared;
    // A definition that throws fails here, for this instance alone.
    instance.definition.wants(this.crds.get(name.cluster)!.get(name.crd)!);
    const owns = instance.definition.owns?.(this.settings);
    instance.ownedCrd = owns?.crd;
    instance.adjustedTo = this.versionsFor(instance);
    const [crd, ownedCrd] = await Promise.all([
      cache.getCrd(name.cluster, name.crd),
      owns && cache.getCrd(name.cluster, owns.crd),
    ]);
    if (this.find(name) !== instance || this.signal.aborted) return;
    if (crd) return instance.adjust(crd, owns, ownedCrd);
    // The next outlines will say that it has gone, or that it is back.
    instance.adjustedTo = undefined;
  }
}

/** If `wants` throws, an instance is created anyway, so that the error is shown. */
function mayWant(definition: ControllerDefinition, crd: CrdOutline): boolean {
  try {
    return definition.wants(crd);
  } catch {
    return true;
  }
}
