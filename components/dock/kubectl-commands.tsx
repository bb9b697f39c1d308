import { SquareTerminal } from 'lucide-react';
import type { ReactNode } from 'react';
import { useFleet } from '@/components/data/use-stream';
import { IconButton } from '@/components/ui/button';
import { CopyButton } from '@/components/ui/copy-button';
import { Popover } from '@/components/ui/popover';
import type { ObjectRequest } from '@/lib/api/parameters';
import { commandsFor, type Command } from '@/lib/kube/kubectl-commands';
import type { KubeObject } from '@/lib/kube/object';

/** With `--read-only` there is no terminal, so the drawer gives commands for the user's own. */
export function KubectlCommands({
  target,
  object,
}: {
  target: ObjectRequest;
  object: KubeObject;
}): ReactNode {
  const cluster = useFleet()?.items.find(({ name }) => name === target.cluster);
  const context = cluster?.context ?? { name: target.cluster, files: [] };
  const commands = commandsFor({ ...target, context }, object);
  if (commands.length === 0 || cluster?.fromEtcd) return null;
  return (
    <Popover
      label="Commands for a terminal"
      align="end"
      trigger={<IconButton icon={SquareTerminal} label="Shell and port-forward commands" />}
    >
      <CommandList commands={commands} />
      {!cluster?.context && (
        <p className="border-t bg-panel px-3 py-2 text-xs text-muted">
          This cluster is not from a kubeconfig. You need a context of your own called{' '}
          {target.cluster}.
        </p>
      )}
    </Popover>
  );
}

export function CommandList({ commands }: { commands: Command[] }): ReactNode {
  return (
    <ul className="divide-y divide-line-soft overflow-y-auto">
      {commands.map(({ title, command }) => (
        <li key={title} className="flex items-center gap-2 py-2 pr-2 pl-4">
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
  );
}
