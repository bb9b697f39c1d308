import { notLiveClusters } from '@/components/fleet/coverage';
import type { ClusterState } from '@/lib/api/coverage';
import type { ControllerInfo, ControllerList } from '@/lib/api/features/controllers';

/**
 * Worst first. `warning` is running with a message, and `unavailable` means that the cluster is not
 * live. The URL's `show` parameter takes these values.
 */
export const INSTANCE_STATUSES = ['failing', 'warning', 'lapsed', 'starting', 'running'] as const;

export type InstanceStatus = (typeof INSTANCE_STATUSES)[number];

export interface Instance extends ControllerInfo {
  status: InstanceStatus;
  /** The state of the instance's cluster, if that is not live. */
  notLiveState: ClusterState | undefined;
}

/** One controller's instances for one CRD. */
export interface Group {
  id: string;
  /** Sorted with the instances that need attention first, then by cluster. */
  instances: [Instance, ...Instance[]];
}

function statusOf({ state, message }: ControllerInfo): InstanceStatus {
  return state === 'running' && message ? 'warning' : state;
}

export function instancesOf({ items, coverage }: ControllerList): Instance[] {
  const notLive = notLiveClusters(coverage);
  return items.map((item) => {
    const notLiveState = notLive.get(item.cluster);
    return { ...item, notLiveState, status: notLiveState ? 'lapsed' : statusOf(item) };
  });
}

export function matching(instances: Instance[], filter: string, clusters: string[]): Instance[] {
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  const scope = new Set(clusters);
  return instances.filter(({ controller, crd, cluster, version, message, lastError }) => {
    if (scope.size > 0 && !scope.has(cluster)) return false;
    if (words.length === 0) return true;
    const fields = [controller, crd, cluster, version, message, lastError?.message];
    const text = fields.join('\n').toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

export function needsAttention({ status }: Instance): boolean {
  return status === 'failing' || status === 'warning';
}

/**
 * Only failures and warnings affect the order, so that a start or an outage does not shuffle the
 * page.
 */
function byAttention(one: Instance, other: Instance): number {
  const rank = (instance: Instance) =>
    needsAttention(instance)
      ? INSTANCE_STATUSES.indexOf(instance.status)
      : INSTANCE_STATUSES.length;
  return rank(one) - rank(other);
}

const NAMES = new Intl.Collator('en', { numeric: true });

export function groupsOf(instances: Instance[]): Group[] {
  const groups = new Map<string, Group>();
  for (const instance of instances) {
    const id = `${instance.controller}/${instance.crd}`;
    const group = groups.get(id);
    if (group) group.instances.push(instance);
    else groups.set(id, { id, instances: [instance] });
  }
  for (const group of groups.values()) {
    group.instances.sort(
      (one, other) => byAttention(one, other) || NAMES.compare(one.cluster, other.cluster),
    );
  }
  return [...groups.values()].sort(
    (one, other) =>
      byAttention(one.instances[0], other.instances[0]) || NAMES.compare(one.id, other.id),
  );
}
