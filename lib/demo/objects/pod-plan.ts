import type { Workload } from '@/lib/demo/catalogue/workloads';
import type { Identity } from './metadata';

export type PodState =
  | 'unschedulable'
  | 'creating'
  | 'pull-failed'
  | 'pull-back-off'
  | 'starting'
  | 'ready'
  | 'crashed'
  | 'crash-back-off'
  | 'node-lost'
  | 'terminating'
  | 'succeeded'
  | 'failed';

export interface Placement {
  node: string;
  hostIP: string;
  podIP: string;
}

/** Everything that decides a pod's JSON. */
export interface PodPlan {
  identity: Identity;
  workload: Workload;
  owner: Identity;
  /** The labels that its owner adds to those of the workload. */
  labels: Record<string, string>;
  /** Absent until it is scheduled. */
  placement?: Placement;
  state: PodState;
  /** When it entered its state. */
  since: number;
  restarts: number;
}
