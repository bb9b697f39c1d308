import type { Change } from '@/lib/api/features/changes';

/**
 * Groups the warnings that share a workload and a reason under the newest one, keeping the order.
 */
export function groupAlike(items: Change[]): { change: Change; alike: Change[] }[] {
  const groups = new Map<string, { change: Change; alike: Change[] }>();
  for (const change of items) {
    const { id, type, namespace, workload, fields } = change;
    const isFoldable = type === 'warning' && workload;
    const key = JSON.stringify(isFoldable ? [namespace, workload, fields[0]?.after] : id);
    const group = groups.get(key);
    if (group) group.alike.push(change);
    else groups.set(key, { change, alike: [] });
  }
  return [...groups.values()];
}
