import type { EventTypeInfo } from '@/lib/api/event-types';
import type { KubeObject } from '@/lib/kube/object';
import type { ServedResource } from '@/lib/kube/reference';

/** What is known of every CRD without unpacking it. A fleet has tens of thousands, some of 1 MB. */
export interface CrdOutline {
  name: string;
  resourceVersion: string;
  labels: Record<string, string>;
  /** An interpreter rule applies to its kind in this cluster. */
  hasRule: boolean;
}

/** The namespace of a cluster-scoped object is ''. */
export interface ObjectKey {
  namespace: string;
  name: string;
}

export interface ControllerSettings {
  writeEventTypes: boolean;
}

/** A kind whose objects a controller makes for each of its own. */
export interface OwnedKind {
  /** The name of its CRD. */
  crd: string;
  /** The best first. If the cluster serves none of them, its highest is used. */
  versions: string[];
  /** The label that holds the name of an object's owner. */
  ownerLabel: string;
}

/** An instance's access to the objects that it owns. A write resolves once the cache shows it. */
export interface Owned {
  served: ServedResource;
  /** Those in the key's namespace whose label names it. Throws unless the cache is current there. */
  list(owner: ObjectKey): Promise<KubeObject[]>;
  create(object: KubeObject): Promise<void>;
  /** Only this very object, and not a successor of the same name. */
  delete(object: KubeObject): Promise<void>;
}

export type DerivedEventType = Omit<EventTypeInfo, 'cluster' | 'sink'> & {
  sink: Omit<EventTypeInfo['sink'], 'id'>;
};

/** Of an instance's CRD, as it is now. */
export interface CrdFacts {
  annotations: Record<string, string>;
  servedVersions: string[];
}

/** What one instance works with. Once it has stopped, every call throws. */
export interface Context {
  cluster: string;
  served: ServedResource;
  crd: CrdFacts;
  /** From the shared cache. */
  get(key: ObjectKey): Promise<KubeObject | undefined>;
  /** Undefined if it owns nothing, or the cluster does not serve that kind. */
  owned: Owned | undefined;
  /** Replaces what this key adds to the catalogue. It goes when the instance stops. */
  publish(key: ObjectKey, eventTypes: DerivedEventType[]): void;
  signal: AbortSignal;
}

export interface ControllerDefinition {
  name: string;
  /** Which CRDs it wants and what it does, for the page. */
  description: string;
  wants(crd: CrdOutline): boolean;
  /**
   * Makes the world right for one key, from its present state. It is called after any change of the
   * object, of one that it owns, or of the CRD. A controller without it only keeps its kind cached.
   */
  reconcile?(key: ObjectKey, context: Context): Promise<void>;
  owns?(settings: ControllerSettings): OwnedKind | undefined;
  /** What is wrong with a CRD's annotations, if it can run all the same. */
  check?(annotations: Record<string, string>): string | undefined;
}

/** Trying again would fail the same way, so the key waits for its next change. */
export class PermanentError extends Error {}
