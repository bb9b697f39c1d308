import type { ClusterCoverage } from '@/lib/api/coverage';
import type { ControllerInfo, InstanceName } from '@/lib/api/features/controllers';
import type { KubeObject } from '@/lib/kube/object';
import type { ServedResource } from '@/lib/kube/reference';
import type { ControllerSettings, CrdOutline, DerivedEventType, ObjectKey } from './definition';

/** Keeps one kind cached from one cluster for as long as it is open. */
export interface PinSpec {
  cluster: string;
  kind: string;
  /** The version to read at. Without one, the pin takes any and gets no keys. */
  version?: string;
  /** Changes are reported under the name in this label, instead of the object's own name. */
  ownerLabel?: string;
}

export type PinStatus = Omit<ClusterCoverage, 'name'>;

export interface PinUpdate {
  pin: number;
  status?: PinStatus;
  keys: ObjectKey[];
  /** `keys` lists every object. Any other key may have been deleted without an update. */
  isSnapshot: boolean;
}

export interface InstanceReport extends ControllerInfo {
  /** Differs for each start, in any worker. */
  run: string;
  /** This run has reconciled every key once, so what an earlier one published can go. */
  isSettled: boolean;
  /** How current the objects are that the instance reads. */
  source: PinStatus | undefined;
}

export type Write =
  | { verb: 'create'; object: KubeObject }
  | { verb: 'delete'; key: ObjectKey; uid: string | undefined };

export interface WriteFailure {
  message: string;
  /** The HTTP status, if the cluster answered. */
  status?: number;
}

/** What the main thread can ask of the registry's thread. */
export interface RegistryCalls {
  configure(settings: ControllerSettings): void;
  /** All CRDs of each of these clusters. One that has left the fleet has none. */
  setCrds(clusters: [cluster: string, crds: CrdOutline[]][], serial: number): void;
  /** The next update is sent only after this one has been answered. */
  update(updates: PinUpdate[]): void;
  restart(instance: InstanceName): void;
}

/** What the registry's thread can ask of the main thread. Objects travel as JSON text. */
export interface HostCalls {
  getCrd(cluster: string, name: string): string | undefined;
  openPin(pin: number, spec: PinSpec): void;
  closePin(pin: number): void;
  /** Tries a refused list again now. */
  retryPin(pin: number): void;
  get(pin: number, key: ObjectKey): string | undefined;
  /** Undefined if the owner's namespace is not among those that are cached. */
  listOwned(pin: number, owner: ObjectKey): string[] | undefined;
  write(pin: number, served: ServedResource, write: Write): WriteFailure | undefined;
  publish(instance: InstanceName, run: string, key: ObjectKey, types: DerivedEventType[]): void;
  /** Every instance that there is, given the CRDs up to the call with this serial. */
  report(instances: InstanceReport[], serial: number): void;
}

export function instanceId({ controller, cluster, crd }: InstanceName): string {
  return JSON.stringify([controller, cluster, crd]);
}

export function keyId({ namespace, name }: ObjectKey): string {
  return `${namespace}/${name}`;
}
