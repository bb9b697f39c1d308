import type { Health, HealthStatus } from '@/lib/api/window';

const verdict =
  (status: HealthStatus) =>
  (reason: string): Health => ({ status, message: reason });

// A reason is one word that names no object, so that rows can be grouped by it.
export const healthy = verdict('Healthy');
export const progressing = verdict('Progressing');
export const suspended = verdict('Suspended');
export const degraded = verdict('Degraded');
export const unknown = verdict('Unknown');
