import { teamOf } from './model';
import type { ServedKind } from './served-kind';
import type { Watches } from './watches';

/** Namespaces are `team-100` and on. Each run of ten is bound to one group. */
const NAMESPACES_PER_GROUP = 10;
const FIRST_NAMESPACE = 100;

/** This group is allowed everything in every namespace. */
export const WIDE_GROUP = 'operators';

const RBAC = 'rbac.authorization.k8s.io';

export const RBAC_KINDS: ServedKind[] = [
  { group: RBAC, resource: 'rolebindings', kind: 'RoleBinding', namespaced: true },
  { group: RBAC, resource: 'clusterrolebindings', kind: 'ClusterRoleBinding', namespaced: false },
  { group: RBAC, resource: 'roles', kind: 'Role', namespaced: true },
  { group: RBAC, resource: 'clusterroles', kind: 'ClusterRole', namespaced: false },
];

/** The part of the built-in `view` role that is about the kinds which are served. */
const VIEWED: Record<string, string[]> = {
  '': ['configmaps', 'events', 'namespaces', 'persistentvolumeclaims', 'pods', 'services'],
  apps: ['daemonsets', 'deployments', 'replicasets', 'statefulsets'],
  'metrics.k8s.io': ['pods'],
  autoscaling: ['horizontalpodautoscalers'],
  batch: ['cronjobs', 'jobs'],
  'networking.k8s.io': ['ingresses'],
  policy: ['poddisruptionbudgets'],
};
const READING = ['get', 'list', 'watch'];

const CLUSTER_ROLES = [
  { name: 'cluster-admin', rules: [{ verbs: ['*'], apiGroups: ['*'], resources: ['*'] }] },
  {
    name: 'view',
    rules: Object.entries(VIEWED).map(([group, resources]) => ({
      verbs: READING,
      apiGroups: [group],
      resources,
    })),
  },
];

const groupOf = (place: number): string => `group-${Math.floor(place / NAMESPACES_PER_GROUP)}`;
const placeOf = (namespace: string): number =>
  Number(namespace.replace('team-', '')) - FIRST_NAMESPACE;

export function groupOfNamespace(name: string): string {
  return groupOf(placeOf(name));
}

interface Review {
  kind: string;
  spec: {
    groups?: string[];
    resourceAttributes: { namespace?: string; verb: string; group: string; resource: string };
  };
}

/** Each cluster's namespaces, roles and bindings, and the reviews that follow from them. */
export class Tenancy {
  /** The versions of the bindings whose subject has been removed, by cluster and place. */
  private readonly revoked = new Map<string, number>();

  /** With `hasWebhook`, the clusters also have a webhook authorizer that never has an opinion. */
  constructor(
    private readonly tenants = 0,
    private readonly hasWebhook = false,
  ) {}

  /** Undefined for a resource that is not one of these. */
  count(resource: string): number | undefined {
    const { tenants } = this;
    const clusterWide = { clusterroles: CLUSTER_ROLES.length, clusterrolebindings: 1 };
    return { namespaces: tenants, rolebindings: tenants, ...clusterWide }[resource];
  }

  item(cluster: number, resource: string, place: number): string {
    const identity = { uid: `${resource}-${cluster}-${place}`, resourceVersion: '1' };
    const namespace = `team-${FIRST_NAMESPACE + place}`;
    if (resource === 'namespaces') {
      const metadata = { name: namespace, ...identity, labels: { team: teamOf(place) } };
      return JSON.stringify({ metadata, status: { phase: 'Active' } });
    }
    if (resource === 'clusterroles') {
      const { name, rules } = CLUSTER_ROLES[place]!;
      return JSON.stringify({ metadata: { name, ...identity }, rules });
    }
    if (resource === 'clusterrolebindings') {
      return binding({ name: WIDE_GROUP, ...identity }, 'cluster-admin', [WIDE_GROUP]);
    }
    const version = this.revoked.get(`${cluster} ${place}`);
    const metadata = { name: 'view', namespace, ...identity, resourceVersion: `${version ?? 1}` };
    return binding(metadata, 'view', version ? [] : [groupOf(place)]);
  }

  /** Removes the subject of a namespace's RoleBinding. */
  revoke(cluster: number, namespace: string, watches: Watches): void {
    const place = placeOf(namespace);
    this.revoked.set(`${cluster} ${place}`, watches.version + 1);
    const fields = this.item(cluster, 'rolebindings', place).slice(1);
    const object = `{"kind":"RoleBinding","apiVersion":"${RBAC}/v1",${fields}`;
    watches.send(cluster, 'rolebindings', 'MODIFIED', () => object);
  }

  /** Answers a review of access, rules or identity. Fleetglass's own account is in the wide group. */
  review(cluster: number, text: string): string {
    const review = JSON.parse(text) as Review;
    if (review.kind === 'SelfSubjectReview') {
      const userInfo = { username: 'fleetglass', groups: [WIDE_GROUP] };
      return JSON.stringify({ ...review, status: { userInfo } });
    }
    if (review.kind !== 'SelfSubjectRulesReview') {
      const reason = this.reasonToAllow(cluster, review.spec);
      return JSON.stringify({ ...review, status: { allowed: Boolean(reason), reason } });
    }
    const status = {
      resourceRules: CLUSTER_ROLES[0]!.rules,
      nonResourceRules: [],
      incomplete: this.hasWebhook,
    };
    return JSON.stringify({ ...review, status });
  }

  private reasonToAllow(cluster: number, spec: Review['spec']): string | undefined {
    const { groups = [WIDE_GROUP], resourceAttributes } = spec;
    if (groups.includes(WIDE_GROUP)) {
      return reasonOf(`ClusterRoleBinding "${WIDE_GROUP}"`, 'cluster-admin', WIDE_GROUP);
    }
    const { namespace = '', verb, group, resource } = resourceAttributes;
    const place = placeOf(namespace);
    const isBound =
      place >= 0 &&
      place < this.tenants &&
      groups.includes(groupOf(place)) &&
      !this.revoked.has(`${cluster} ${place}`);
    if (!isBound || !READING.includes(verb) || !VIEWED[group]?.includes(resource)) return undefined;
    return reasonOf(`RoleBinding "view/${namespace}"`, 'view', groupOf(place));
  }
}

function binding(metadata: object, role: string, groups: string[]): string {
  return JSON.stringify({
    metadata,
    subjects: groups.map((name) => ({ apiGroup: RBAC, kind: 'Group', name })),
    roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: role },
  });
}

function reasonOf(source: string, role: string, group: string): string {
  return `RBAC: allowed by ${source} of ClusterRole "${role}" to Group "${group}"`;
}
