import { cyclic } from '@/lib/demo/random';
import type { RunningDeployment } from '@/lib/demo/world/running-deployment';
import type { Scene } from './scene';

const EVERY_SECONDS = 2;

/** The clusters take turns to give a deployment one more pod, or to take that pod back. */
export const churn: Scene = (worlds) => {
  const moving = new Set<RunningDeployment>();

  return (second) => {
    if (second % EVERY_SECONDS === 0) {
      const { site, deployments } = cyclic(worlds, second / EVERY_SECONDS);
      const deployment = site.random.pick([...deployments.values()]);
      const { usualReplicas, plan } = deployment;
      if (!moving.has(deployment)) {
        deployment.scale(plan.replicas === usualReplicas ? usualReplicas + 1 : usualReplicas);
        moving.add(deployment);
      }
    }
    for (const deployment of moving) {
      deployment.step();
      if (deployment.settled) moving.delete(deployment);
    }
  };
};
