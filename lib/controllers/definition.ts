import type { EventTypeInfo } from '@/lib/api/features/event-types';
import type { KubeObject } from '@/lib/kube/object';
import type { ServedResource } from '@/lib/kube/reference';

/** What is known of a CRD without decompressing it. A fleet has tens of thousands, some of 1 MB. */
export interface CrdOutline {
  name: string;
  resourceVersion: string;
  labels: Record<string, string>;
  /** True if an interpreter rule applies to the CRD's kind in this cluster. */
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

/** A kind of objects that a controller creates for each object that it reconciles. */
export interface OwnedKind {
  /** The name of its CRD. */
  crd: string;
  /** In order of preference. If the cluster serves none of them, its highest version is used. */
  versions: string[];
  /** The label that holds the name of an object's owner. */
  ownerLabel: string;
}

/** An instance's access to the objects that it owns. A write resolves once the cache shows it. */
export interface Owned {
  served: ServedResource;
  /**
   * The objects in the owner's namespace whose label names the owner. Throws unless the cache is
   * current there.
   */
  list(owner: ObjectKey): Promise<KubeObject[]>;
  create(object: KubeObject): Promise<void>;
  /** Deletes with a uid precondition, so a newer object of the same name is left alone. */
  delete(object: KubeObject): Promise<void>;
}

export type DerivedEventType = Omit<EventTypeInfo, 'cluster' | 'sink'> & {
  sink: Omit<EventTypeInfo['sink'], 'id'>;
};

/** The current state of an instance's CRD. */
export interface CrdFacts {
  annotations: Record<string, string>;
  servedVersions: string[];
}

/** What one instance works with. Once it has stopped, every call throws. */
export interface Context {
  cluster: string;
  served: ServedResource;
  crd: CrdFacts;
  /** Reads an object from the shared cache. */
  get(key: ObjectKey): Promise<KubeObject | undefined>;
  /** Undefined if the controller owns no kind, or the cluster does not serve that kind. */
  owned: Owned | undefined;
  /**
   * Replaces this key's entries in the event catalogue. They are removed when the instance stops.
   */
  publish(key: ObjectKey, eventTypes: DerivedEventType[]): void;
  signal: AbortSignal;
}

export interface ControllerDefinition {
  name: string;
  /** Which CRDs it runs for and what it does, as the Controllers page shows it. */
  description: string;
  wants(crd: CrdOutline): boolean;
  /**
   * Reconciles one key from its present state. It is called after any change of the object, of an
   * object that it owns, or of the CRD. A controller without it only keeps its kind cached.
   */
  reconcile?(key: ObjectKey, context: Context): Promise<void>;
  owns?(settings: ControllerSettings): OwnedKind | undefined;
  /** Returns a warning about a CRD's annotations. The instance runs regardless. */
  check?(annotations: Record<string, string>): string | undefined;
}

/** Trying again would fail the same way, so the key waits for its next change. */
export class PermanentError extends Error {}
