import type { Change } from '@/lib/api/features/changes';
import type { Rollout } from '@/lib/api/features/charts';
import type { Revision } from './revisions';

/** A controller creates a revision within this time of the change that it is for, clock skew included. */
const SAME_ROLLOUT_MS = 30_000;

const IN_TEMPLATE = /^spec\.template\b/;

/**
 * A workload's rollouts, oldest first. A rollback reuses a revision, and old revisions are deleted,
 * so history adds the changes of the pod template for which there is none.
 */
export function rolloutsOf(revisions: Revision[], changes: Change[]): Rollout[] {
  const created = revisions.map(({ at, revision, images }): Rollout => ({ at, revision, images }));
  // The time of a late change is when it was found, not when it was made.
  const recorded = changes
    .filter(({ late }) => !late)
    .flatMap(({ at: time, fields }): Rollout[] => {
      const ofTemplate = fields.filter(({ path }) => IN_TEMPLATE.test(path));
      const images = ofTemplate.flatMap(({ path, after }) =>
        path.endsWith('.image') && typeof after === 'string' ? [after] : [],
      );
      return ofTemplate.length > 0 ? [{ at: Date.parse(time), revision: null, images }] : [];
    });
  const unmatched = new Set(recorded);
  for (const { at } of created) {
    const distance = (one: Rollout): number => Math.abs(one.at - at);
    const [nearest] = [...unmatched].sort((left, right) => distance(left) - distance(right));
    if (nearest && distance(nearest) < SAME_ROLLOUT_MS) unmatched.delete(nearest);
  }
  return [...created, ...unmatched].sort((left, right) => left.at - right.at);
}
