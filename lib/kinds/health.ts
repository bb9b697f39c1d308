import type { Health, HealthStatus } from '@/lib/api/window';
export const CRASH_LOOP = 'CrashLoopBackOff';

/** It is the reason of a pod that backs off after such a kill too, because it names the cause. */
export const OOM_KILLED = 'OOMKilled';

/** A controller has seen its spec, nothing holds it back, and yet pods are lacking. */
export const PODS_NOT_CREATED = 'PodsNotCreated';

/** A failing container goes round these reasons, so each list is one trouble, named by its first. */
const FAMILIES = [
  [CRASH_LOOP, 'Error', 'Restarting', OOM_KILLED, 'RunContainerError', 'StartError'],
  ['ImagePullBackOff', 'ErrImagePull'],
];

/** The reasons that are turns of the same trouble as this one, itself included. */
export function familyOf(reason: string): readonly string[] {
  return FAMILIES.find((family) => family.includes(reason)) ?? [reason];
}

const verdict =
  (status: HealthStatus) =>
  (reason: string): Health => ({ status, message: reason });

// A reason is one word that names no object, so that rows can be grouped by it.
export const healthy = verdict('Healthy');
export const progressing = verdict('Progressing');
export const suspended = verdict('Suspended');
export const degraded = verdict('Degraded');
export const unknown = verdict('Unknown');
