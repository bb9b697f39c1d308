import { DEPLOYMENTS } from '@/lib/demo/catalogue/workloads';

/** A fleet is a function of these, so the benchmark knows every answer without holding a pod. */
/** Path prefixes of clusters that drop every request, and whose lists never end. */
export const DEAD = 'dead';
export const SLOW = 'slow';

export interface FleetShape {
  /** Adds this many dead clusters, and as many slow ones, before the healthy ones. */
  faulty?: number;
  clusters: number;
  podsPerCluster: number;
  /** Gives each pod a unique label and a long shared name prefix, as StatefulSets and Jobs do. */
  uniqueLabels?: boolean;
  /** How many ConfigMaps of 1 MB each cluster has. */
  largeObjects?: number;
  /** How many namespaces each cluster has, each with a RoleBinding. Pods are in the first 100. */
  tenants?: number;
  /** Each cluster also lists the nodes and the namespaces that its pods are in. */
  hasNodes?: boolean;
  /** The clusters say that they have a webhook authorizer beside RBAC. */
  hasWebhook?: boolean;
}

export interface ModelPod {
  cluster: string;
  namespace: string;
  name: string;
  /** The workload's index in the whole fleet. */
  workload: number;
  app: string;
  hash: string;
  node: number;
  createdAt: number;
  restarts: number;
  isCrashing: boolean;
}

export const PODS_PER_WORKLOAD = 20;
const PODS_PER_NODE = 30;
export const NAMESPACES = 100;
const EPOCH = Date.parse('2026-01-01T00:00:00Z');
const MONTH_SECONDS = 30 * 24 * 3600;

/** The characters of Kubernetes' generated names. */
const ALPHABET = 'bcdfghjklmnpqrstvwxz2456789';

/** Hashes two numbers into 32 well-mixed bits. */
export function noise(seed: number, salt: number): number {
  let bits = Math.imul(seed ^ Math.imul(salt, 0x9e3779b9), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 15), 0xc2b2ae35);
  bits = Math.imul(bits ^ (bits >>> 13), 0x27d4eb2f);
  return (bits ^ (bits >>> 16)) >>> 0;
}

export function suffix(length: number, seed: number, salt: number): string {
  let text = '';
  for (let at = 0; at < length; at++) text += ALPHABET[noise(seed, salt + at) % ALPHABET.length];
  return text;
}

export function clusterName(index: number): string {
  return `cluster-${String(index).padStart(3, '0')}`;
}

export function nodeName(node: number): string {
  return `ip-10-${noise(node, 1) % 256}-${(node >> 8) & 255}-${node & 255}.eu-west-1.compute.internal`;
}

export function nodesPerCluster({ podsPerCluster }: FleetShape): number {
  return Math.ceil(podsPerCluster / PODS_PER_NODE);
}

export function zoneOf(node: number): string {
  return `eu-west-1${'abc'[node % 3]}`;
}

/** The `team` label of a cluster's namespace, by its place. Ten namespaces share one. */
export function teamOf(place: number): string {
  return `group-${Math.floor(place / 10)}`;
}

/** The place in the demo's `DEPLOYMENTS` of what a workload is modelled on. */
export function variantOf(workload: number): number {
  return noise(workload, 5) % DEPLOYMENTS.length;
}

const appNames: string[] = [];

/** Every cluster runs the same apps, each at its own revision. */
export function appName(local: number): string {
  return (appNames[local] ??=
    `${DEPLOYMENTS[local % DEPLOYMENTS.length]!.name}-${suffix(4, local, 100)}`);
}

/**
 * `generation` counts the pod's changes. Each one changes its restarts, health and container id.
 */
export function podAt(shape: FleetShape, index: number, generation: number): ModelPod {
  const { podsPerCluster, uniqueLabels } = shape;
  const cluster = Math.floor(index / podsPerCluster);
  const workload = Math.floor(index / PODS_PER_WORKLOAD);
  const local = workload % (podsPerCluster / PODS_PER_WORKLOAD);
  const app = appName(local);
  const hash = suffix(10, workload, 200);
  const ordinal = ALPHABET[index % PODS_PER_WORKLOAD] + suffix(4, index, 300);
  const nodes = nodesPerCluster(shape);
  const luck = noise(index, 400 + generation) % 1000;
  return {
    cluster: clusterName(cluster),
    namespace: `team-${Math.floor((local * NAMESPACES * PODS_PER_WORKLOAD) / podsPerCluster) + 100}`,
    name: `${uniqueLabels ? 'platform-production-' : ''}${app}-${hash}-${ordinal}`,
    workload,
    app,
    hash,
    node: cluster * nodes + (noise(index, 2) % nodes),
    createdAt: EPOCH - ((noise(workload, 3) % MONTH_SECONDS) + (noise(index, 4) % 600)) * 1000,
    restarts: luck < 100 ? 1 + (luck % 12) : 0,
    isCrashing: luck < 10,
  };
}
