import type { Health, HealthStatus } from '@/lib/api/window';
export const CRASH_LOOP = 'CrashLoopBackOff';

/**
 * This is also the reason of a pod that backs off after such a kill, because it names the cause.
 */
export const OOM_KILLED = 'OOMKilled';

/** A controller has seen its spec, nothing holds it back, and yet pods are lacking. */
export const PODS_NOT_CREATED = 'PodsNotCreated';

/**
 * A failing container cycles through these reasons, so each list is one problem, named by its
 * first.
 */
const FAMILIES = [
  [CRASH_LOOP, 'Error', 'Restarting', OOM_KILLED, 'RunContainerError', 'StartError'],
  ['ImagePullBackOff', 'ErrImagePull'],
];

/** The reasons that belong to the same problem as this one, including itself. */
export function familyOf(reason: string): readonly string[] {
  return FAMILIES.find((family) => family.includes(reason)) ?? [reason];
}

const withStatus =
  (status: HealthStatus) =>
  (reason: string): Health => ({ status, message: reason });

// A reason is one word that names no object, so that rows can be grouped by it.
export const healthy = withStatus('Healthy');
export const progressing = withStatus('Progressing');
export const suspended = withStatus('Suspended');
export const degraded = withStatus('Degraded');
export const unknown = withStatus('Unknown');
