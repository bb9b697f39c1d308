export const MOST_TARGETS = 1000;

/**
 * The field manager of every write. A cluster tracks its applies apart from its other writes, so an
 * apply that conflicts with this manager has met an edit or another action.
 */
export const FIELD_MANAGER = 'fleetglass';

export const DRAIN_TIMEOUT_SECONDS = 600;
export const WAVE_TIMEOUT_SECONDS = 600;
export const WAVE_STEADY_SECONDS = 10;

/** Identifies a target within one action. */
export function targetKey(
  target: Record<'cluster' | 'kind' | 'namespace' | 'name', string>,
): string {
  return JSON.stringify([target.cluster, target.kind, target.namespace, target.name]);
}
