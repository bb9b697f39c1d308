import type { Column, Unit } from '@/lib/api/window';
import { PODS_AND_WORKLOADS } from '@/lib/kube/workloads';

/** `node-label:KEY` and `ns-label:KEY` are columns, as `label:KEY` is. */
export const NODE_LABEL_PREFIX = 'node-label:';
export const NAMESPACE_LABEL_PREFIX = 'ns-label:';

const amount = (id: string, title: string, unit: Unit): Column => ({
  id,
  title,
  type: 'number',
  unit,
});

/** The column that holds when a row's usage was measured. */
export const SAMPLED = 'sampled';

/** metrics-server measures every 15 to 60 s, and a large fleet is polled about once a minute. */
export const OLD_SAMPLE_MS = 180_000;

/**
 * The highest share of its own memory limit that any of a pod's containers uses. A container is
 * killed at its own limit, however much room a sidecar has left.
 */
export const FULLEST_CONTAINER = 'container-memory-percent';

const NODE_USAGE: Column[] = [
  amount('cpu', 'CPU', 'cores'),
  amount('memory', 'Memory', 'bytes'),
  amount('cpu-percent', 'CPU %', 'percent'),
  amount('memory-percent', 'Memory %', 'percent'),
  { id: SAMPLED, title: 'Sampled', type: 'time' },
];

const POD_USAGE: Column[] = [
  ...NODE_USAGE,
  amount('cpu-request-percent', 'CPU % of Request', 'percent'),
  amount('memory-request-percent', 'Memory % of Request', 'percent'),
  amount(FULLEST_CONTAINER, 'Container Memory %', 'percent'),
];

/** A request that names any of these is answered with all of them. */
export function usageColumnsOf(kind: string): Column[] {
  return kind === 'pods' ? POD_USAGE : kind === 'nodes' ? NODE_USAGE : [];
}

const PLACEMENT: Column[] = [
  { id: 'zone', title: 'Zone', type: 'string' },
  { id: 'pool', title: 'Pool', type: 'string' },
  { id: 'instance-type', title: 'Instance Type', type: 'string' },
];

/** The columns that come from a node's usual labels. */
export function placementColumnsOf(kind: string): Column[] {
  return kind === 'pods' || kind === 'nodes' ? PLACEMENT : [];
}

/** The columns that a kind's table has only if `fieldColumns` or `sort` names them. */
export function optionalColumnsOf(kind: string): Column[] {
  return [...usageColumnsOf(kind), ...placementColumnsOf(kind)];
}

/** Every answer about pods has these, after the columns of kubectl. */
export const POD_IMAGE: Column = { id: 'image', title: 'Image', type: 'string', wide: true };
export const POD_RESOURCES: Column[] = [
  amount('cpu-request', 'CPU Request', 'cores'),
  amount('memory-request', 'Memory Request', 'bytes'),
  amount('cpu-limit', 'CPU Limit', 'cores'),
  amount('memory-limit', 'Memory Limit', 'bytes'),
].map((column) => ({ ...column, wide: true }));

/** The built-in kinds that have the key `uses`. */
export const USING_KINDS = [
  ...PODS_AND_WORKLOADS,
  'ingresses.networking.k8s.io',
  'serviceaccounts',
];

/** The key for the objects that another refers to. It is read from whole objects, as a path is. */
export const USES = 'uses';
