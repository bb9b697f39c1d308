import type { KubeObject, OwnerReference } from '@/lib/kube/object';

/** What makes ReplicaSets, by the label whose value it appends to their names. */
const HASH_LABELS = [
  ['pod-template-hash', 'Deployment'],
  ['rollouts-pod-template-hash', 'Rollout'],
] as const;

/** A CronJob names a Job by its scheduled time, in minutes since 1970. */
const SCHEDULED = /-\d{8}$/;

function controllerOf({ metadata }: KubeObject): OwnerReference | undefined {
  const owners = metadata.ownerReferences;
  if (!Array.isArray(owners)) return undefined;
  const owner = owners.find((one) => one?.controller) ?? owners[0];
  return typeof owner?.name === 'string' ? owner : undefined;
}

/** `Kind/name` of its controller, or else of its first owner. */
export function ownerOf(object: KubeObject): string | null {
  const owner = controllerOf(object);
  return owner ? `${owner.kind}/${owner.name}` : null;
}

/**
 * `Kind/name` of what a user deploys to get this object. It is read from the object alone, by the
 * way in which controllers name what they make, so it needs no other kind in the cache.
 */
export function workloadOf(object: KubeObject): string | null {
  const owner = controllerOf(object);
  // The Node that owns a static pod does not make it.
  if (!owner || owner.kind === 'Node') return null;
  const { kind, name } = owner;
  if (kind === 'Job' && SCHEDULED.test(name)) return `CronJob/${name.replace(SCHEDULED, '')}`;
  if (kind === 'ReplicaSet') {
    for (const [label, maker] of HASH_LABELS) {
      const suffix = `-${object.metadata.labels?.[label]}`;
      if (name.endsWith(suffix)) return `${maker}/${name.slice(0, -suffix.length)}`;
    }
  }
  return `${kind}/${name}`;
}
