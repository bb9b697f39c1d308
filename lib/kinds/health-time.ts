import { valueAt, type KubeObject } from '@/lib/kube/object';

/** The conditions that say when an object became unhealthy, each with its healthy status. */
const WELL = new Map([
  ...['Ready', 'Available', 'Progressing', 'PodScheduled'].map((type) => [type, 'True'] as const),
  ...['Failed', 'ReplicaFailure', 'Stalled', 'NetworkUnavailable'].map(unlessFalse),
  ...['MemoryPressure', 'DiskPressure', 'PIDPressure', 'ScalingLimited'].map(unlessFalse),
]);

function unlessFalse(type: string): readonly [string, string] {
  return [type, 'False'];
}

/**
 * Since when the object has had this health according to its status, in milliseconds. The condition
 * that gave the health its reason is preferred.
 */
export function healthTimeOf(
  object: KubeObject,
  reason: string | undefined,
  withoutConditions: () => string | undefined,
): number {
  const { deletionTimestamp, creationTimestamp = '' } = object.metadata;
  const conditions = valueAt(object, 'status', 'conditions');
  let ofReason = '';
  let earliestBad = '';
  let latest = '';
  for (const condition of Array.isArray(conditions) ? conditions : []) {
    // RFC 3339 in UTC sorts as text.
    const time: unknown = condition?.lastTransitionTime;
    if (typeof time !== 'string') continue;
    if (reason && (condition.type === reason || condition.reason === reason)) ofReason ||= time;
    const isBad = (WELL.get(condition.type) ?? condition.status) !== condition.status;
    if (isBad && (earliestBad === '' || time < earliestBad)) earliestBad = time;
    if (time > latest) latest = time;
  }
  const reported = deletionTimestamp || ofReason || earliestBad || latest;
  return Date.parse(reported || withoutConditions() || creationTimestamp);
}

/** When any field manager last changed the object. */
export function lastWriteTime({
  metadata,
}: {
  metadata?: { managedFields?: { time?: string }[] };
}): string | undefined {
  return metadata?.managedFields
    ?.map(({ time = '' }) => time)
    .sort()
    .at(-1);
}
