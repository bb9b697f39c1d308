import type { Cell, Column, Health } from '@/lib/api/window';
import type { KubeObject } from '@/lib/kube/object';

export interface ColumnRule extends Column {
  /** Nearly every object has its own value (an IP, a message), so sharing values saves nothing. */
  unique?: boolean;
  /**
   * Depends on the object alone, never on the clock, and does not throw whatever its shape. A
   * `duration` that is still running yields its start in RFC 3339; readers work out the rest.
   */
  read(object: KubeObject): Cell;
}

export type Trait =
  | 'heldRequests'
  | 'requests'
  | 'limits'
  | 'containerLimits'
  | 'images'
  | 'generations'
  | 'updated'
  | 'allocatable'
  | 'versions'
  | 'subjects'
  | 'role'
  | 'rules'
  | 'lastSuccess'
  | 'awaitedClass'
  | 'digests';

/** Everything that varies by kind. None of the functions throws. */
export interface KindRules {
  /** The columns of `kubectl get -o wide` without the name. Ids are distinct. */
  columns: ColumnRule[];
  /** What a field selector may test, beyond `metadata.name` and `metadata.namespace`. */
  fields: Record<string, (object: KubeObject) => string>;
  health(object: KubeObject): Health | null;
  /**
   * In milliseconds: since when it has had this health, by its own account. `object` may lack its
   * managedFields, and `parseInFull` then parses it again.
   */
  healthSince(object: KubeObject, health: Health | null, parseInFull: () => KubeObject): number;
  /** The image of every container of a pod or pod template. */
  images(object: KubeObject): string[];
  /** The IP addresses and host names at which it is reached. */
  addresses(object: KubeObject): string[];
  /** Facts that are read across many objects, and that no column shows. */
  traits: Partial<Record<Trait, (object: KubeObject) => string | null>>;
  /** Names of lists and maps, at any depth, into which none of these functions looks. They need not be parsed. */
  unread: readonly string[];
}

/** What a CRD says of one of its versions. Plain data, so that it can cross threads. */
export interface CustomSchema {
  printerColumns: { name: string; type: string; jsonPath: string; priority?: number }[];
  selectableFields: string[];
}
