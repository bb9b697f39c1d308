/** Namespaces are `team-100` and on. Each run of ten is bound to one group. */
const NAMESPACES_PER_GROUP = 10;
const FIRST_NAMESPACE = 100;

/** This group is allowed everything in every namespace. */
export const WIDE_GROUP = 'operators';

const RBAC = 'rbac.authorization.k8s.io';

const groupOf = (place: number): string => `group-${Math.floor(place / NAMESPACES_PER_GROUP)}`;

export function groupOfNamespace(name: string): string {
  return groupOf(Number(name.replace('team-', '')) - FIRST_NAMESPACE);
}

/** A namespace or its one RoleBinding. */
export function renderTenancy(resource: string, cluster: number, place: number): string {
  const name = `team-${FIRST_NAMESPACE + place}`;
  const identity = { uid: `${resource}-${cluster}-${place}`, resourceVersion: '1' };
  if (resource === 'namespaces') {
    return JSON.stringify({ metadata: { name, ...identity }, status: { phase: 'Active' } });
  }
  return JSON.stringify({
    metadata: { name: 'view', namespace: name, ...identity },
    subjects: [{ apiGroup: RBAC, kind: 'Group', name: groupOf(place) }],
    roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: 'view' },
  });
}

interface Review {
  spec: { groups?: string[]; resourceAttributes: { namespace?: string } };
}

/** A review without groups is Fleetglass checking its own permissions. */
export function answerReview(text: string): string {
  const { groups = [WIDE_GROUP], resourceAttributes } = (JSON.parse(text) as Review).spec;
  const bound = groupOfNamespace(resourceAttributes.namespace ?? '');
  const isBound = Boolean(resourceAttributes.namespace) && groups.includes(bound);
  return JSON.stringify({ status: { allowed: isBound || groups.includes(WIDE_GROUP) } });
}
