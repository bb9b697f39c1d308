import { SquareTerminal } from 'lucide-react';
import type { ReactNode } from 'react';
import { useFleet } from '@/components/data/use-stream';
import { useKinds } from '@/components/fleet/kinds';
import { useHasApiServer } from '@/components/fleet/use-has-api-server';
import { IconButton } from '@/components/ui/button';
import { CopyButton } from '@/components/ui/copy-button';
import { Popover } from '@/components/ui/popover';
import { Tag } from '@/components/ui/tag';
import type { ObjectRequest } from '@/lib/api/parameters';
import { commandsFor } from '@/lib/kube/kubectl-commands';
import { valueAt, type KubeObject } from '@/lib/kube/object';
import { ActionMenu } from './action-menu';
import { actionsFor } from './looks';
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

function TerminalCommands({
  target,
  object,
}: {
  target: ObjectRequest;
  object: KubeObject;
}): ReactNode {
  const own = useFleet()?.items.find(({ name }) => name === target.cluster)?.context;
  const context = own ?? { name: target.cluster, files: [] };
  const commands = commandsFor({ ...target, context }, object);
  if (commands.length === 0) return null;
  return (
    <Popover
      label="Commands for a terminal"
      align="end"
      trigger={<IconButton icon={SquareTerminal} label="Shell and port-forward commands" />}
    >
      <ul className="divide-y divide-line-soft overflow-y-auto">
        {commands.map(({ title, command }) => (
          <li key={title} className="flex items-center gap-2 py-2 pr-2 pl-3">
            <div className="min-w-0 flex-1">
              <p className="font-medium">{title}</p>
              <code className="block font-mono text-xs wrap-anywhere text-muted select-all">
                {command}
              </code>
            </div>
            <CopyButton text={command} label={`Copy: ${title}`} />
          </li>
        ))}
      </ul>
      {!own && (
        <p className="border-t bg-panel px-3 py-2 text-xs text-muted">
          This cluster is not from a kubeconfig. You need a context of your own called{' '}
          {target.cluster}.
        </p>
      )}
    </Popover>
  );
}
