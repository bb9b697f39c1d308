import type { Coverage } from '@/lib/api/coverage';

export interface EventTypeInfo {
  cluster: string;
  namespace: string;
  /** The name of its EventType object, whether or not one is written. */
  name: string;
  type: string;
  /** The CloudEvents attribute. This, `schema` and `description` may be ''. */
  source: string;
  schema: string;
  description: string;
  /** The object that emits it, in the same cluster and namespace. `id` is its kind's. */
  emitter: { id: string; kind: string; name: string };
  /** Where it is sent. `id` is null if the cluster does not serve the sink's kind. */
  sink: { id: string | null; apiVersion: string; kind: string; namespace: string; name: string };
}

/** The answer of `/api/event-types`. */
export interface EventTypeList {
  items: EventTypeInfo[];
  coverage: Coverage;
}

export interface CatalogueEntry {
  type: string;
  /** How many items match. The first 50 are in `items`. */
  total: number;
  items: EventTypeInfo[];
  /** The clusters that emit it, those known not to, and those of which that cannot be said now. */
  clusters: string[];
  lacking: string[];
  unknown: string[];
}

/** The answer of `/api/event-types/catalogue`: the same items, by type. */
export interface EventCatalogue {
  /** How many types match. The first 200 by name are in `entries`. */
  total: number;
  entries: CatalogueEntry[];
  coverage: Coverage;
}

/** The value of the `event-types` topic. It changes whenever either answer above may have. */
export interface EventTypesRevision {
  revision: string;
}
