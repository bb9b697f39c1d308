import { CopyPlus } from 'lucide-react';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { copyHref } from '@/components/apply/links';
import { useHasApiServer } from '@/components/fleet/use-has-api-server';
import { useScope } from '@/components/fleet/use-scope';
import { Tag } from '@/components/ui/tag';
import type { ObjectRequest } from '@/lib/api/parameters';
import type { KubeObject } from '@/lib/kube/object';
import { ActionMenu } from './action-menu';
import { suitsObject, useActionsFor } from './offered';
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
  const hasApiServer = useHasApiServer()(target.cluster);
  const router = useRouter();
  const [scope] = useScope();
  const { kind } = target;
  const types = useActionsFor(kind, canWrite && hasApiServer ? target.cluster : undefined, object);
  if (!hasApiServer) {
    return (
      <span className="flex h-7 shrink-0 items-center">
        <Tag>read-only, from etcd</Tag>
      </span>
    );
  }
  if (!canWrite) return null;
  const copy = {
    id: 'copy this object',
    title: 'Apply a copy',
    detail: 'this object',
    icon: CopyPlus,
    run: () => router.push(copyHref(scope, target, target.cluster)),
  };
  return (
    <ActionMenu
      kind={kind}
      types={types.filter((type) => suitsObject(type, kind, object))}
      onChoose={(type) => start(type, [{ ...target, uid: object.metadata.uid }])}
      others={[copy]}
    />
  );
}
