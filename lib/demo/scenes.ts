import { TRIAL_SOURCE_KIND } from './catalogue/source-kinds';
import { BAD_RELEASE, OVERSIZED } from './catalogue/workloads';
import type { Identity } from './objects/metadata';
import type { PodState } from './objects/pod-plan';
import { cyclic } from './random';
import { MINUTE, HOUR } from './time';
import { installKind } from './world/custom-kinds';
import { addConfiguration } from './world/fixtures';
import { RunningDeployment } from './world/running-deployment';
import type { Site } from './world/site';
import { type World, claim } from './world/world';

/**
 * One part of the demo's story. Calling it sets up the opening state, and returns a function that
 * is called with the number of each second, from 1. A scene depends only on that number and on
 * seeded random values, never on the clock. It removes as many objects as it adds.
 */
export type Scene = (worlds: World[]) => (second: number) => void;

/** Late enough for Fleetglass to be watching, so that its history has the release. */
const RELEASED_AT = [5, 9];

/** A bad image of cart reaches the first two clusters, and stays until someone undoes it. */
const incident: Scene = (worlds) => {
  const hit = worlds.slice(0, RELEASED_AT.length).map((world) => claim(world, BAD_RELEASE.name));

  return (second) => {
    hit.forEach((deployment, index) => {
      if (second === RELEASED_AT[index]) deployment.release(BAD_RELEASE.version);
      deployment.step();
    });
  };
};

function nextMinor(version: string): string {
  const [major, minor] = version.split('.');
  return `${major}.${Number(minor) + 1}.0`;
}

/** A release of checkout crosses the fleet a cluster at a time, production last; then the next. */
const rollout: Scene = (worlds) => {
  const isProduction = (world: World) => world.site.profile.env === 'prod';
  const route = worlds
    .toSorted((left, right) => Number(isProduction(left)) - Number(isProduction(right)))
    .map((world) => claim(world, 'checkout'));
  let stop = 0;
  const begin = () => {
    const deployment = cyclic(route, stop++);
    deployment.release(nextMinor(deployment.workload.version));
    deployment.step();
    return deployment;
  };

  let current = begin();
  return () => {
    current.step();
    if (current.settled) current = begin();
  };
};

/** Far shorter than a kubelet's back-off, so that a visitor sees the restarts climb. */
const CRASH_CYCLE_SECONDS = 30;
const CRASH_STATE_AT: Record<number, PodState> = {
  10: 'starting',
  14: 'crashed',
  16: 'crash-back-off',
};

/** Up to two fraud-check pods in the first cluster keep running out of memory. */
const crashLoop: Scene = (worlds) => {
  const world = cyclic(worlds, 0);
  const deployment = claim(world, 'fraud-check');
  const pods = deployment.plan.current.pods.slice(0, 2);
  for (const pod of pods) {
    pod.restarts = world.site.random.between(9, 24);
    world.pool.move(pod, 'crash-back-off');
  }
  deployment.publish();

  return (second) => {
    pods.forEach((pod, index) => {
      const state = CRASH_STATE_AT[(second + index * 17) % CRASH_CYCLE_SECONDS];
      if (!state) return;
      if (state === 'starting') pod.restarts++;
      world.pool.move(pod, state);
    });
  };
};

const PULL_RETRY_SECONDS = 40;

/** A release of indexer in the fourth cluster is stuck on a tag that was never pushed. */
const imagePull: Scene = (worlds) => {
  const world = cyclic(worlds, 3);
  const deployment = claim(world, 'indexer');
  const releasedAt = world.site.ago(25 * MINUTE, 45 * MINUTE);
  deployment.release('6.3.0-rc1', releasedAt);
  const pod = deployment.addPod('pull-failed', releasedAt);
  world.pool.move(pod, 'pull-back-off');
  deployment.plan.progress = { state: 'stalled', since: releasedAt + 10 * MINUTE };
  deployment.publish();

  return (second) => {
    if (second % PULL_RETRY_SECONDS === 20) world.pool.move(pod, 'pull-failed');
    if (second % PULL_RETRY_SECONDS === 26) world.pool.move(pod, 'pull-back-off');
  };
};

const SCHEDULING_RETRY_SECONDS = 60;

/** The second cluster has a pod that fits on no node. */
const pendingPod: Scene = (worlds) => {
  const { site, pool, running } = cyclic(worlds, 1);
  addConfiguration(site, OVERSIZED);
  const opening = { state: 'unschedulable', since: site.ago(HOUR, 2 * HOUR) } as const;
  const deployment = new RunningDeployment(site, pool, OVERSIZED, 1, opening);
  running.push(deployment);
  const { plan } = deployment;

  return (second) => {
    if (second % SCHEDULING_RETRY_SECONDS === 0)
      plan.current.pods.forEach((pod) => pool.report(pod));
  };
};

const CHURN_EVERY_SECONDS = 2;

/** The clusters take turns to give a deployment one more pod, or to take that pod back. */
const churn: Scene = (worlds) => {
  const moving = new Set<RunningDeployment>();

  return (second) => {
    if (second % CHURN_EVERY_SECONDS === 0) {
      const { site, deployments } = cyclic(worlds, second / CHURN_EVERY_SECONDS);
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

/** Every cron job that is not suspended runs at its interval. */
const scheduledJobs: Scene = (worlds) => (second) => {
  for (const { cronJobs } of worlds) for (const cronJob of cronJobs) cronJob.step(second);
};

const OUTAGE_FIRST_AT = 45;
const OUTAGE_LASTS_SECONDS = 20;
const OUTAGE_EVERY_SECONDS = 120;

/** The third cluster, or the second of two, drops out and returns. Its workloads go on meanwhile. */
const outage: Scene = (worlds) => {
  const cluster = (worlds[2] ?? worlds[1])?.site.cluster;

  return (second) => {
    if (second % OUTAGE_EVERY_SECONDS === OUTAGE_FIRST_AT) cluster?.goDown();
    if (second % OUTAGE_EVERY_SECONDS === OUTAGE_FIRST_AT + OUTAGE_LASTS_SECONDS)
      cluster?.comeBack();
  };
};

const TRIAL_FIRST_AT = 10;
const TRIAL_APART_SECONDS = 5;
const TRIAL_LASTS_SECONDS = 30;
const TRIAL_EVERY_SECONDS = 60;

/** A kind of event source is installed in both staging clusters and one in production, then removed. */
const sourceTrial: Scene = (worlds) => {
  const sites = [...new Set([3, 4, 0].map((index) => cyclic(worlds, index).site))];
  const installed = new Map<Site, Identity>();

  return (second) => {
    sites.forEach((site, place) => {
      const elapsed = (second % TRIAL_EVERY_SECONDS) - TRIAL_FIRST_AT - place * TRIAL_APART_SECONDS;
      if (elapsed === 0) installed.set(site, installKind(site, TRIAL_SOURCE_KIND, site.now()));
      const definition = installed.get(site);
      if (definition && elapsed === TRIAL_LASTS_SECONDS) site.remove(definition);
    });
  };
};

/** Deployments follow what a visitor writes to them and replace the pods that a visitor deletes. */
const userWrites: Scene = (worlds) => {
  const changed = new Set<RunningDeployment>();
  for (const { site, running } of worlds) {
    site.cluster.onWrite(({ kindId, before, after }) => {
      const { uid } = before.metadata;
      for (const deployment of running) {
        if (kindId === 'pods' && !after && deployment.losePod(uid)) changed.add(deployment);
        if (deployment.plan.identity.uid !== uid) continue;
        if (after) deployment.adopt(after);
        else deployment.collect(before);
        changed.add(deployment);
      }
    });
  }

  return () => {
    for (const deployment of changed) {
      deployment.step();
      if (deployment.settled) changed.delete(deployment);
    }
  };
};

export const SCENES = [
  incident,
  rollout,
  crashLoop,
  imagePull,
  pendingPod,
  churn,
  scheduledJobs,
  outage,
  sourceTrial,
  userWrites,
];
