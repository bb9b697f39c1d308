import type { ChangeType } from '@/lib/api/features/changes';

/**
 * How long an entry is kept when there is no room for all, in the queue or on the disk. The lowest
 * goes first. In a mass failure the pods are the symptoms, and the Nodes and specs explain them.
 */
export const PRIORITY = { podStatus: 0, owned: 1, status: 2, cause: 3 } as const;

export type Priority = (typeof PRIORITY)[keyof typeof PRIORITY];

export function priorityOf(entry: {
  kind: string;
  type: ChangeType;
  workload: string | null;
}): Priority {
  const { kind, type, workload } = entry;
  if (kind === 'nodes') return PRIORITY.cause;
  const isStatus = type === 'health' || type === 'warning';
  if (kind === 'pods' && isStatus) return PRIORITY.podStatus;
  if (workload !== null) return PRIORITY.owned;
  return type === 'updated' || (!isStatus && kind !== 'pods') ? PRIORITY.cause : PRIORITY.status;
}
