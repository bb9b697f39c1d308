interface KindDefaults {
  sort?: string;
  /** Columns of `kubectl get -o wide` that are shown from the start. */
  show?: string[];
  hide?: string[];
}

const EVENTS: KindDefaults = { sort: '-last-seen', show: ['count'], hide: ['name'] };
const WORKLOAD: KindDefaults = { show: ['images'] };

const DEFAULTS = new Map<string, KindDefaults>([
  ['pods', { show: ['ip', 'node'] }],
  ['deployments.apps', WORKLOAD],
  ['statefulsets.apps', WORKLOAD],
  ['daemonsets.apps', WORKLOAD],
  ['nodes', { show: ['internal-ip'] }],
  ['events', EVENTS],
  ['events.events.k8s.io', EVENTS],
]);

/** Where a kind's table departs from what plain `kubectl get` prints. */
export function defaultsOf(kind: string): Required<KindDefaults> {
  return { sort: '', show: [], hide: [], ...DEFAULTS.get(kind) };
}
