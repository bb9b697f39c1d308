import type { ActionType } from '@/lib/api/features/actions';
import type { KindInfo } from '@/lib/api/features/fleet';
import { ROLLED_OUT_KINDS, SCALED_KINDS } from '@/lib/kube/workloads';

/** The kinds that each action is for. One that is not listed is for every kind. */
const KINDS_OF_ACTION: Partial<Record<ActionType, string[]>> = {
  scale: SCALED_KINDS,
  restart: ROLLED_OUT_KINDS,
  undo: ROLLED_OUT_KINDS,
  cordon: ['nodes'],
  uncordon: ['nodes'],
  evict: ['pods'],
};

export function isActionFor(type: ActionType, kind: Pick<KindInfo, 'id' | 'scalable'>): boolean {
  if (type === 'scale' && kind.scalable) return true;
  return KINDS_OF_ACTION[type]?.includes(kind.id) ?? true;
}
