import type { Action } from '@/lib/api/features/actions';
import { edit } from './edit';
import { removeFinalizer } from './finalizer';
import { setImage } from './image';
import { patchWith, type LiveTarget, type Plan, type Planner } from './planner';
import { evict, remove } from './removal';
import { restart, undo } from './rollouts';
import { scale } from './scale';
import { suspension } from './suspension';
import { trigger } from './trigger';
import { setValue } from './value';

/** Throws an ApiError if the action makes no sense for any object. */
export function plannerOf(
  action: Exclude<Action, { type: 'apply' | 'drain' }>,
  fingerprintKey: string,
): Planner {
  switch (action.type) {
    case 'edit':
      return edit(action, fingerprintKey);
    case 'scale':
      return scale(action.replicas);
    case 'restart':
      return restart(action.at ?? new Date().toISOString());
    case 'undo':
      return undo;
    case 'cordon':
      return cordon;
    case 'uncordon':
      return uncordon;
    case 'label':
      return label(action.labels);
    case 'evict':
      return evict;
    case 'delete':
      return remove;
    case 'trigger':
      return trigger;
    case 'suspend':
    case 'resume':
      return suspension(action.type === 'suspend');
    case 'set-image':
      return setImage(action);
    case 'set-value':
      return setValue(action, fingerprintKey);
    case 'remove-finalizer':
      return removeFinalizer(action.finalizer);
  }
}

export function cordon({ live }: LiveTarget): Plan {
  const plan = patchWith(live, { spec: { unschedulable: true } }, 'Marked unschedulable.');
  return { ...plan, forecast: () => 'Would be marked unschedulable.' };
}

function uncordon({ live }: LiveTarget): Plan {
  const plan = patchWith(live, { spec: { unschedulable: null } }, 'Marked schedulable.');
  return { ...plan, forecast: () => 'Would be marked schedulable.' };
}

function label(labels: Record<string, string | null>): Planner {
  const words = Object.entries(labels).map(([key, value]) =>
    value === null ? `${key}-` : `${key}=${value}`,
  );
  return ({ live }) => {
    // So that taking a label from an object that has none is no change.
    const metadata = { labels: {}, ...live.metadata };
    const plan = patchWith({ ...live, metadata }, { metadata: { labels } }, words.join(' '));
    return { ...plan, before: live };
  };
}
