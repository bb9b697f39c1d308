import { useQuery } from '@tanstack/react-query';
import { gcTimeOf } from '@/components/data/cache-time';
import { getJson, urlOf } from '@/components/data/http';
import { findKind, useKinds } from '@/components/fleet/kinds';
import type { ActionType, SuspendField } from '@/lib/api/features/actions';
import { isActionFor } from '@/lib/api/values/action-kinds';
import type { Row } from '@/lib/api/window';
import { awaitedFinalizers } from '@/lib/kube/finalizers';
import { isRecord, valueAt, type KubeObject } from '@/lib/kube/object';
import { isFinishedJob, maySuspend, suspendFieldOf } from '@/lib/kube/suspension';
import { ACTION_TYPES } from './looks';

const SCHEMA_KEPT_MS = 300_000;

/** A Job's template cannot be changed, and a pod's image is set where the pod comes from. */
const WITHOUT_NEW_IMAGE = ['jobs.batch', 'pods'];

/** The actions that objects of a kind have in a cluster, in the order of menus. Without a cluster there are none. */
export function useActionsFor(
  id: string,
  cluster: string | undefined,
  object?: KubeObject,
): ActionType[] {
  const kind = findKind(useKinds(), id) ?? { id };
  const known = suspendFieldOf(kind.id, object);
  const { data } = useQuery({
    queryKey: ['suspend-field', cluster, kind.id],
    queryFn: ({ signal }) =>
      getJson<SuspendField>(
        urlOf('/api/actions/suspend-field', { cluster, kind: kind.id }),
        signal,
      ),
    enabled: cluster !== undefined && !known && maySuspend(kind.id),
    staleTime: SCHEMA_KEPT_MS,
    gcTime: gcTimeOf(SCHEMA_KEPT_MS),
  });
  if (cluster === undefined) return [];
  return ACTION_TYPES.filter((type) => {
    if (type === 'suspend' || type === 'resume') return Boolean(known ?? data?.field);
    if (type === 'set-image' && WITHOUT_NEW_IMAGE.includes(kind.id)) return false;
    return type !== 'apply' && isActionFor(type, kind);
  });
}

/** Whether one of its kind's actions could do anything to the object as it is. */
export function suitsObject(type: ActionType, kind: string, object: KubeObject): boolean {
  const isCordoned = valueAt(object, 'spec', 'unschedulable') === true;
  const isSuspended = valueAt(object, 'spec', suspendFieldOf(kind, object) ?? '') === true;
  switch (type) {
    case 'cordon':
      return !isCordoned;
    case 'uncordon':
      return isCordoned;
    case 'suspend':
      return !isSuspended && !isFinishedJob(kind, object);
    case 'resume':
      return isSuspended;
    case 'remove-finalizer':
      return awaitedFinalizers(kind, object).length > 0;
    case 'set-value':
      return isRecord(object.data) && Object.keys(object.data).length > 0 && !object.immutable;
    default:
      return true;
  }
}

/** The same for a selection, of which only the rows are known. */
export function suitsRows(type: ActionType, rows: Row[]): boolean {
  if (type === 'set-value') return false;
  if (type !== 'remove-finalizer') return true;
  return rows.some(({ health, cells }) => [health?.message, cells.status].includes('Terminating'));
}
