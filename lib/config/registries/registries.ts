import type {
  CachePreview,
  RegistryList,
  RegistrySpec,
  CachePreviewRequest,
} from '@/lib/api/features/registries';
import { REGISTRIES } from '@/lib/api/values/registries';
import type { ChangeSignal } from '@/lib/async/changes';
import type { Fleet } from '@/lib/cache/fleet';
import { CRDS, DEFAULT_KINDS, NAMESPACES } from '@/lib/clusters/default-kinds';
import { Mirror } from '@/lib/clusters/mirror';
import type { Status } from '@/lib/clusters/status';
import { ConfigBook, type ConfigKind } from '@/lib/config/config-book';
import { authoredPart, type ConfigStore } from '@/lib/config/config-store';
import type { KubeObject } from '@/lib/kube/object';
import { apiVersionOf, kindId } from '@/lib/kube/reference';
import { compareText } from '@/lib/kube/text';
import { clustersTargeted, notesOn } from './notes';
import { previewChanges } from './preview';
import { registryProblem } from './validate';

const KIND: ConfigKind = {
  kind: REGISTRIES.kind,
  noun: 'registry',
  plural: 'registries',
  code: 'bad-registry',
  problemOf: registryProblem,
};

const DEFAULTS = DEFAULT_KINDS.filter((one) => ![CRDS, NAMESPACES].includes(kindId(one))).map(
  (one) => ({ apiVersion: apiVersionOf(one), kind: one.kind }),
);

/** A hub that neither answers nor fails, as during a sign-in, holds up the others only this long. */
const FIRST_LIST_TIMEOUT_MS = 15_000;

interface Entry {
  object: KubeObject;
  problem: string | undefined;
}

interface RegistrySnapshot {
  /** The registries by name, in name order. */
  entries: ReadonlyMap<string, Entry>;
}

export interface RegistryOptions {
  fleet: Fleet;
  store: ConfigStore;
  /** Called for an error that no request is waiting for. */
  onError(error: unknown): void;
  /** Called if the first list has not completed. The defaults apply until it does. */
  onFallback(cause: string): void;
  signal: AbortSignal;
}

/**
 * Applies the registries of one store to a fleet. The last list stays in force while the store is
 * unreachable.
 */
export class Registries {
  readonly book: ConfigBook<RegistrySnapshot>;
  snapshot: RegistrySnapshot | undefined;
  private readonly mirror: Mirror;

  constructor(private readonly options: RegistryOptions) {
    const { fleet, store, signal } = options;
    const { clock } = fleet;
    const onObjects = (objects: KubeObject[]): void => this.swap(objects);
    this.mirror = new Mirror({ source: store.source, onObjects, clock, signal });
    this.book = new ConfigBook<RegistrySnapshot>(KIND, store, this, clock);
    this.changes.subscribe(() => {
      if (!['syncing', 'live'].includes(this.status.state)) this.stopWaiting();
    }, signal);
    clock.after(FIRST_LIST_TIMEOUT_MS, signal, () => this.stopWaiting());
  }

  /** Raised when the registries or their store's status have changed. `report` also reads the fleet. */
  get changes(): ChangeSignal {
    return this.mirror.changes;
  }

  get status(): Status {
    return this.mirror.status;
  }

  report(): RegistryList {
    const { fleet, store } = this.options;
    const { registries } = fleet.policy;
    const items = [...(this.snapshot?.entries ?? [])].map(([name, entry]) => {
      const { object, problem = '' } = entry;
      const [spec] = specsOf([entry]);
      return {
        name,
        resourceVersion: object.metadata.resourceVersion ?? '',
        problem,
        object: authoredPart(object),
        clusters: spec ? clustersTargeted(fleet, spec) : [],
        selectors: spec?.resourceSelectors ?? [],
        notes: spec ? notesOn(fleet, spec) : [],
      };
    });
    return {
      home: { ...this.status, hub: store.hub, refusal: store.refusal, synced: !!this.snapshot },
      inForce: registries === 'pending' ? registries : registries[0] ? 'registries' : 'defaults',
      items,
      defaults: DEFAULTS,
    };
  }

  /** Throws for a draft that could not be saved. */
  preview({ name, registry }: CachePreviewRequest): CachePreview {
    const { fleet } = this.options;
    const draft = registry && (this.book.admit(name, registry).spec as RegistrySpec);
    const entries = [...this.book.snapshot.entries.values()];
    const others = specsOf(entries.filter(({ object }) => object.metadata.name !== name));
    const after = draft ? [...others, draft] : others;
    const hadAny = specsOf(entries).length > 0;
    const hasAny = after.length > 0;
    return {
      defaults: hadAny === hasAny ? 'unchanged' : hasAny ? 'end' : 'return',
      ...previewChanges(fleet, after),
      notes: draft ? notesOn(fleet, draft) : [],
    };
  }

  private swap(objects: KubeObject[]): void {
    const { fleet, store, onError } = this.options;
    const entries = objects
      .toSorted((left, right) => compareText(left.metadata.name, right.metadata.name))
      .map((object) => ({ object, problem: registryProblem(object)?.message }));
    this.snapshot = { entries: new Map(entries.map((one) => [one.object.metadata.name, one])) };
    fleet.setRegistries(specsOf(entries));
    try {
      store.noteSeen?.(objects);
    } catch (error) {
      // A history that cannot be written is no reason to ignore the registries.
      onError(error);
    }
  }

  private stopWaiting(): void {
    const { fleet, onFallback } = this.options;
    if (fleet.policy.registries !== 'pending') return;
    fleet.setRegistries([]);
    onFallback(this.status.message);
  }
}

function specsOf(entries: Entry[]): RegistrySpec[] {
  return entries.filter(({ problem }) => !problem).map(({ object }) => object.spec as RegistrySpec);
}
