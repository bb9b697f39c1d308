import type { Random } from '@/lib/demo/random';
import type { SoakCluster, Traits } from '@/soak/clusters/cluster';
import type { Testbed } from '@/soak/testbed';

/** What a fault can use: the testbed, a seeded generator and a way to time an outage. */
export interface FaultContext extends Testbed {
  random: Random;
  /** Makes a cluster unreachable, and times how long it takes until every view says so. */
  cutOff(cluster: SoakCluster, cause: () => unknown): Promise<void>;
}

interface Common {
  /** The fault's share of a run, relative to the other weights. */
  weight: number;
  /**
   * Confines the fault to this first fraction of a run. Restarting a process or a thread also
   * clears its leaks, which the rest of the run must be able to show.
   */
  within?: number;
}

/**
 * A fault of one cluster, which may run alongside faults of others. It returns once it has removed
 * the cause.
 */
export interface ClusterFault extends Common {
  /** The fault can take half a minute or more, so it is scheduled at the start of a round. */
  isSlow?: true;
  suits?(traits: Traits): boolean;
  onCluster(cluster: SoakCluster, context: FaultContext): Promise<void>;
}

/** A fault of Fleetglass itself. It runs alone, and every cluster is checked after it. */
export interface ProductFault extends Common {
  onProduct(context: FaultContext): Promise<void>;
}

export type Fault = ClusterFault | ProductFault;
