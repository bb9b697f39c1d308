import { TEAM_NEEDS } from '@/lib/access/permissions/own-permissions';
import { CUSTOMIZATIONS } from '@/lib/api/features/rule';
import { MEASURED_KINDS } from '@/lib/api/values/charts';
import { REGISTRIES } from '@/lib/api/values/registries';
import { CRDS, DEFAULT_KINDS, NAMESPACES } from '@/lib/clusters/default-kinds';
import { METRICS_GROUP, metricsKindOf } from '@/lib/kube/metrics';
import { kindId } from '@/lib/kube/reference';
import { ROLLED_OUT_KINDS, SCALED_KINDS } from '@/lib/kube/workloads';
import { STORAGE_CLASSES } from '@/lib/overview/exemptions';
import { ON_DEMAND_KINDS } from '@/lib/overview/part';
import { API_SERVICES } from '@/lib/overview/upgrade';
import type { Attempt } from '@/lib/sources/api-server/access-review';

/** A permission that the account should have. */
export interface Need extends Attempt {
  /** What happens without it, as the end of a sentence. */
  otherwise: string;
  /** Without it Fleetglass is of little use in that cluster. */
  isVital?: boolean;
  /** Having it in some namespaces is enough for those namespaces. */
  isNamespaced?: boolean;
  /** It lets the account change objects or enter pods, and so is granted apart from the rest. */
  isForWrites?: boolean;
  /** Set for a kind that not every cluster serves. */
  addOn?: { group: string; version: string; resource: string };
  /** Nothing is wrong with a cluster that does not serve its kind. */
  isOptional?: boolean;
}

/** How Fleetglass is to be run. */
export interface Plans {
  isForTeam: boolean;
  isReadOnly: boolean;
  hub: string | undefined;
  writesToHub: boolean;
}

const WITHOUT_LIST: Record<string, string> = {
  [NAMESPACES]: 'so namespaces must be named with --namespace wherever permissions are limited',
  [CRDS]: 'so custom kinds lack their columns, and no controller starts',
};

const READS = DEFAULT_KINDS.flatMap((served): Need[] => {
  const about = { kind: kindId(served), isNamespaced: served.namespaced };
  const otherwise = WITHOUT_LIST[about.kind] ?? 'so they are missing from every view';
  return [
    { ...about, verb: 'list', otherwise, isVital: about.kind === 'pods' },
    { ...about, verb: 'watch', otherwise: 'so they are at best polled every 15 s' },
  ];
});

const FOR_OVERVIEW = [...ON_DEMAND_KINDS, STORAGE_CLASSES].flatMap((kind) =>
  ['list', 'watch'].map((verb): Need => ({
    verb,
    kind,
    isNamespaced: kind !== API_SERVICES && kind !== STORAGE_CLASSES,
    otherwise: 'so the overview is incomplete',
  })),
);

const USAGE = MEASURED_KINDS.flatMap((resource) =>
  ['list', 'get'].map((verb): Need => ({
    verb,
    kind: metricsKindOf(resource),
    isNamespaced: resource === 'pods',
    addOn: { group: METRICS_GROUP, version: 'v1beta1', resource },
    isOptional: true,
    otherwise: 'so their usage is not shown',
  })),
);

const LOGS: Need = {
  verb: 'get',
  kind: 'pods',
  subresource: 'log',
  isNamespaced: true,
  otherwise: 'so no logs are shown',
};

const SCALED = ROLLED_OUT_KINDS.filter((kind) => SCALED_KINDS.includes(kind));

/** An action reads its object from the cluster before it writes. */
const ACTIONS: Need[] = [
  ...['get', 'patch'].flatMap((verb) => [
    ...ROLLED_OUT_KINDS.map((kind) => ({ verb, kind, isNamespaced: true })),
    ...SCALED.map((kind) => ({ verb, kind, subresource: 'scale', isNamespaced: true })),
    { verb, kind: 'nodes' },
  ]),
  ...['get', 'patch'].flatMap((verb) =>
    ['cronjobs.batch', 'jobs.batch'].map((kind) => ({ verb, kind, isNamespaced: true })),
  ),
  { verb: 'create', kind: 'jobs.batch', isNamespaced: true },
  { verb: 'list', kind: 'controllerrevisions.apps', isNamespaced: true },
  { verb: 'get', kind: 'pods', isNamespaced: true },
  { verb: 'delete', kind: 'pods', isNamespaced: true },
  { verb: 'create', kind: 'pods', subresource: 'eviction', isNamespaced: true },
].map((attempt) => ({
  ...attempt,
  otherwise: 'so those actions are refused (--read-only hides them)',
}));

const WITHOUT_STREAM = {
  exec: 'so no shell, command or file opens',
  attach: 'so nothing attaches to a container',
  portforward: 'so no port is forwarded',
};

/** Through 1.34 an API server needs `get` to open a WebSocket. */
const STREAMS: Need[] = [
  ...Object.entries(WITHOUT_STREAM).flatMap(([subresource, otherwise]) =>
    ['get', 'create'].map((verb) => ({ verb, subresource, otherwise })),
  ),
  { verb: 'patch', subresource: 'ephemeralcontainers', otherwise: 'so no debug container starts' },
].map((need) => ({ ...need, kind: 'pods', isNamespaced: true }));

const WRITES = [...ACTIONS, ...STREAMS].map((need): Need => ({ ...need, isForWrites: true }));

export function needsIn(cluster: string, plans: Plans): Need[] {
  const { isForTeam, isReadOnly, hub, writesToHub } = plans;
  const verbs = [
    'list',
    'watch',
    ...(writesToHub && !isReadOnly ? ['create', 'update', 'delete'] : []),
  ];
  const ofHub = [CUSTOMIZATIONS, REGISTRIES].flatMap((served) =>
    verbs.map((verb) => ({
      verb,
      kind: kindId(served),
      addOn: served,
      otherwise: 'so --hub cannot keep them here',
    })),
  );
  // In a team, logs and writes go with each user's own permissions.
  const own = isForTeam
    ? TEAM_NEEDS.map((need) => ({ ...need, isVital: need.verb === 'create' }))
    : [LOGS, ...(isReadOnly ? [] : WRITES)];
  return [...READS, ...FOR_OVERVIEW, ...USAGE, ...own, ...(cluster === hub ? ofHub : [])];
}
