import { appName, noise, suffix } from '@/bench/generator/model';

/** A fleet as companies run it. Counts are for each cluster. */
export interface RealShape {
  clusters: number;
  /** A multiple of eight. Eight Deployments have 25 pods. */
  deployments: number;
  nodes: number;
  /** Each has a schema of 100 kB. */
  crds: number;
  events: number;
  roundTripMs: number;
}

/** 100,000 pods, 32,000 Deployments and Services, 352,000 ReplicaSets and 3,000 Nodes. */
export const REAL_FLEET: RealShape = {
  clusters: 40,
  deployments: 800,
  nodes: 75,
  crds: 100,
  events: 1000,
  roundTripMs: 80,
};

export const SMALL_CLUSTERS: RealShape = {
  clusters: 300,
  deployments: 32,
  nodes: 3,
  crds: 2,
  events: 30,
  roundTripMs: 80,
};

/** The default `revisionHistoryLimit`. */
export const OLD_REPLICA_SETS = 10;
export const DEPLOYMENTS_PER_NAMESPACE = 8;

const REPLICAS = [1, 2, 2, 3, 3, 4, 4, 6];
const OWNER_OF_POD = REPLICAS.flatMap((replicas, place) => Array<number>(replicas).fill(place));

const DAY_MS = 86_400_000;

export function countsOf(shape: RealShape): Record<string, number> {
  const { deployments, nodes, crds, events } = shape;
  return {
    namespaces: deployments / DEPLOYMENTS_PER_NAMESPACE,
    pods: firstPodOf(deployments),
    deployments,
    services: deployments,
    replicasets: deployments * (OLD_REPLICA_SETS + 1),
    customresourcedefinitions: crds,
    nodes,
    events,
  };
}

/** Deployments and pods are numbered through the whole fleet, so the same in any shape. */
export function firstPodOf(deployment: number): number {
  const run = Math.floor(deployment / REPLICAS.length);
  return run * OWNER_OF_POD.length + OWNER_OF_POD.indexOf(deployment % REPLICAS.length);
}

export function deploymentOf(pod: number): number {
  const run = Math.floor(pod / OWNER_OF_POD.length);
  return run * REPLICAS.length + OWNER_OF_POD[pod % OWNER_OF_POD.length]!;
}

export function replicasOf(deployment: number): number {
  return REPLICAS[deployment % REPLICAS.length]!;
}

export function namespaceName(place: number): string {
  return `team-${100 + place}`;
}

/** One Deployment at one of its revisions. Every cluster runs the same apps. */
export interface Revision {
  deployment: number;
  cluster: number;
  /** The app's place in its cluster. */
  local: number;
  namespace: string;
  app: string;
  revision: number;
  /** Tells this revision of this Deployment from all others. */
  seed: number;
  hash: string;
  tag: string;
  createdAt: number;
}

export function revisionOf(
  shape: RealShape,
  deployment: number,
  revision: number,
  startedAt: number,
): Revision {
  const local = deployment % shape.deployments;
  const seed = deployment * 256 + revision;
  const daysAgo = Math.max(0, OLD_REPLICA_SETS + 2 - revision) * 5;
  // One app in fifty is a release behind in a cluster.
  const release = revision - (noise(deployment, 1) % 50 === 0 ? 1 : 0);
  return {
    deployment,
    cluster: Math.floor(deployment / shape.deployments),
    local,
    namespace: namespaceName(Math.floor(local / DEPLOYMENTS_PER_NAMESPACE)),
    app: appName(local),
    revision,
    seed,
    hash: suffix(10, seed, 200),
    tag: `${1 + (local % 7)}.${release}.${noise(local * 256 + release, 2) % 10}`,
    createdAt: startedAt - daysAgo * DAY_MS - (daysAgo && noise(seed, 3) % DAY_MS),
  };
}

export function podName({ app, hash, seed }: Revision, pod: number): string {
  return `${app}-${hash}-${suffix(4, pod ^ (seed << 8), 300)}${pod % 10}`;
}

export function nodeOf({ nodes }: RealShape, { cluster, seed }: Revision, pod: number): number {
  return cluster * nodes + (noise(pod, seed) % nodes);
}
