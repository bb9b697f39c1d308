export interface KindDefaults {
  sort: string;
  /** Optional columns, and those of `kubectl get -o wide`, that are shown from the start. */
  show: string[];
  hide: string[];
}

const EVENTS = { sort: '-last-seen', show: ['count'], hide: ['name'] };
const WORKLOAD = { show: ['images'] };

const DEFAULTS = new Map<string, Partial<KindDefaults>>([
  ['pods', { show: ['ip', 'node'] }],
  ['deployments.apps', WORKLOAD],
  ['statefulsets.apps', WORKLOAD],
  ['daemonsets.apps', WORKLOAD],
  ['nodes', { show: ['internal-ip'] }],
  ['events', EVENTS],
  ['events.events.k8s.io', EVENTS],
]);

/** Usage takes the room of the address. */
const WITH_METRICS = new Map<string, Partial<KindDefaults>>([
  ['pods', { show: ['cpu', 'memory', 'node'] }],
  ['nodes', { show: ['cpu', 'memory', 'internal-ip'] }],
]);

/** Where a kind's table departs from what plain `kubectl get` prints. */
export function defaultsOf(kind: string, hasMetrics: boolean): KindDefaults {
  const own = (hasMetrics && WITH_METRICS.get(kind)) || DEFAULTS.get(kind);
  return { sort: '', show: [], hide: [], ...own };
}
