import type { ReactNode } from 'react';
import { useKinds } from '@/components/fleet/kinds';
import { useHasApiServer } from '@/components/fleet/use-has-api-server';
import { Tag } from '@/components/ui/tag';
import type { ObjectRequest } from '@/lib/api/parameters';
import { valueAt, type KubeObject } from '@/lib/kube/object';
import { ActionMenu } from './action-menu';
import { actionsFor } from './looks';
import { useActionDialog } from './use-action-dialog';

/** The actions menu for the object in the drawer. */
export function ObjectActions({
  target,
  object,
}: {
  target: ObjectRequest;
  object: KubeObject;
}): ReactNode {
  const { canWrite, start } = useActionDialog();
  const hasApiServer = useHasApiServer();
  const kinds = useKinds();
  if (!hasApiServer(target.cluster)) {
    return (
      <span className="flex h-7 shrink-0 items-center">
        <Tag>read-only, from etcd</Tag>
      </span>
    );
  }
  const pointless = valueAt(object, 'spec', 'unschedulable') ? 'cordon' : 'uncordon';
  if (!canWrite) return null;
  return (
    <ActionMenu
      types={actionsFor(kinds, target.kind).filter((type) => type !== pointless)}
      onChoose={(type) => start(type, [{ ...target, uid: object.metadata.uid }])}
    />
  );
}
