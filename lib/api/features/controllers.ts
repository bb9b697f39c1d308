import type { Coverage } from '@/lib/api/coverage';

/** Names one instance: a controller at work on one CRD of one cluster. */
export interface InstanceName {
  controller: string;
  cluster: string;
  /** The CRD's name, which is also its kind's id. */
  crd: string;
}

export interface ControllerInfo extends InstanceName {
  /** '' while it has none. */
  version: string;
  state: 'starting' | 'running' | 'failing';
  /** What it waits for, why it fails, or what is wrong though it runs. */
  message: string;
  /** When the state began, in RFC 3339. */
  since: string;
  /** Keys that wait for their turn or for a retry. */
  queueDepth: number;
  /** It is counted from the instance's last start. */
  reconciles: number;
  errors: number;
  /** Keys whose last reconcile failed. While there are any, it is `failing`. */
  failingKeys: number;
  /** It stays after the key has recovered. */
  lastError: { at: string; namespace: string; name: string; message: string } | null;
}

/** The answer of `/api/controllers`, and the value of the `controllers` topic. */
export interface ControllerList {
  /** By controller, cluster and CRD. One that has stopped is not listed. */
  items: ControllerInfo[];
  /** Every controller that there is, with a sentence on the CRDs that it wants. */
  definitions: { name: string; description: string }[];
  /** How well the clusters' CRDs are known. */
  coverage: Coverage;
  /** How often the worker has died and been replaced. */
  workerRestarts: number;
}
