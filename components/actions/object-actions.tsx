import type { ReactNode } from 'react';
import { useHasApiServer } from '@/components/fleet/use-has-api-server';
import { useKinds } from '@/components/fleet/use-kinds';
import { Tag } from '@/components/ui/tag';
import type { ObjectRequest } from '@/lib/api/parameters';
import { type KubeObject, valueAt } from '@/lib/kube/object';
import { ActionMenu } from './action-menu';
import { actionsFor } from './looks';
import { TerminalCommands } from './terminal-commands';
import { useActionDialog } from './use-action-dialog';

/** The actions menu and terminal commands for the object in the drawer. */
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
  return (
    <>
      <TerminalCommands target={target} object={object} />
      {canWrite && (
        <ActionMenu
          types={actionsFor(kinds, target.kind).filter((type) => type !== pointless)}
          onChoose={(type) => start(type, [{ ...target, uid: object.metadata.uid }])}
        />
      )}
    </>
  );
}
