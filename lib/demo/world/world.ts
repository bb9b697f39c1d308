import {
  CRON_JOBS,
  DAEMON_SETS,
  DEPLOYMENTS,
  runIn,
  STATEFUL_SETS,
} from '@/lib/demo/catalogue/workloads';
import { buildStorageClass, STORAGE_CLASS } from '@/lib/demo/objects/storage';
import { addCustomKinds } from './custom-kinds';
import {
  addConfiguration,
  addDaemonSet,
  addMetricsApi,
  addNamespaces,
  addService,
  addStatefulSet,
} from './fixtures';
import { NodePool } from './node-pool';
import { answerRangeQuery, PROMETHEUS } from './prometheus';
import { RunningCronJob } from './running-cron-job';
import { RunningDeployment } from './running-deployment';
import type { Site } from './site';
import { SimulatedUsage } from './usage';

/** A populated cluster, and the parts of it that scenes can move. */
export interface World {
  site: Site;
  pool: NodePool;
  cronJobs: RunningCronJob[];
  /** Every deployment, claimed or not. */
  running: RunningDeployment[];
  /** The deployments that no scene has claimed. */
  deployments: Map<string, RunningDeployment>;
}

/**
 * Gives each deployment one pod, and the rest by weight. It rounds the running total, so the sum is
 * exact.
 */
function shareOut(pods: number): number[] {
  const spare = Math.max(0, pods - DEPLOYMENTS.length);
  const total = DEPLOYMENTS.reduce((sum, { weight }) => sum + weight, 0);
  let running = 0;
  return DEPLOYMENTS.map(({ weight }) => {
    const before = Math.round((spare * running) / total);
    running += weight;
    return 1 + Math.round((spare * running) / total) - before;
  });
}

export function populate(site: Site, pods: number): World {
  const { env } = site.profile;
  addNamespaces(site);
  addCustomKinds(site);
  addMetricsApi(site);
  site.put(buildStorageClass(site.identify('StorageClass', '', STORAGE_CLASS)));
  for (const workload of [...DEPLOYMENTS, ...STATEFUL_SETS, ...DAEMON_SETS, ...CRON_JOBS]) {
    addConfiguration(site, workload);
  }
  [...DEPLOYMENTS, ...STATEFUL_SETS].forEach((item, index) => addService(site, item, index + 1));

  const pool = new NodePool(site, pods);
  for (const workload of DAEMON_SETS) addDaemonSet(site, pool, workload);
  for (const workload of STATEFUL_SETS)
    addStatefulSet(site, pool, workload, env === 'prod' ? 3 : 1);
  const cronJobs = CRON_JOBS.map((workload) => {
    const fails = env === 'dev' && workload.name === 'daily-export';
    return new RunningCronJob(site, pool, workload, fails ? 'failed' : 'succeeded');
  });

  const shares = shareOut(pods - site.cluster.list('pods').length);
  const deployments = new Map(
    DEPLOYMENTS.map((workload, index) => [
      workload.name,
      new RunningDeployment(site, pool, runIn(workload, site.profile), shares[index] ?? 1),
    ]),
  );
  const usage = new SimulatedUsage(site);
  site.cluster.metrics.measure = usage.measure;
  const { namespace, name, port } = PROMETHEUS;
  site.cluster.proxy(namespace, `${name}:${port}`, '/api/v1/query_range', (query) =>
    answerRangeQuery(site, usage, query),
  );
  return { site, pool, cronJobs, deployments, running: [...deployments.values()] };
}

/** Reserves a deployment for one scene, so that no other scene changes it. */
export function claim({ deployments, site }: World, name: string): RunningDeployment {
  const deployment = deployments.get(name);
  if (!deployment) throw new Error(`${site.profile.name} has no unclaimed deployment "${name}".`);
  deployments.delete(name);
  return deployment;
}
