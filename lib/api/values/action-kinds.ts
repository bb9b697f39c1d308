import type { ActionType } from '@/lib/api/features/actions';
import type { KindInfo } from '@/lib/api/features/fleet';
import { maySuspend } from '@/lib/kube/suspension';
import { PODS_AND_WORKLOADS, ROLLED_OUT_KINDS, SCALED_KINDS } from '@/lib/kube/workloads';

/** The kinds that each action is for. One that is not listed is for every kind. */
const KINDS_OF_ACTION: Partial<Record<ActionType, string[]>> = {
  scale: SCALED_KINDS,
  restart: ROLLED_OUT_KINDS,
  undo: ROLLED_OUT_KINDS,
  cordon: ['nodes'],
  uncordon: ['nodes'],
  drain: ['nodes'],
  evict: ['pods'],
  trigger: ['cronjobs.batch'],
  'set-image': PODS_AND_WORKLOADS,
  'set-value': ['configmaps', 'secrets'],
};

export function isActionFor(type: ActionType, kind: Pick<KindInfo, 'id' | 'scalable'>): boolean {
  if (type === 'scale' && kind.scalable) return true;
  if (type === 'suspend' || type === 'resume') return maySuspend(kind.id);
  return KINDS_OF_ACTION[type]?.includes(kind.id) ?? true;
}
