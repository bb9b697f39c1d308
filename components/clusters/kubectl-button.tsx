import { Download, SquareTerminal } from 'lucide-react';
import type { ReactNode } from 'react';
import { useFleet } from '@/components/data/use-stream';
import { Button } from '@/components/ui/button';
import { DownloadLink } from '@/components/ui/download-link';
import { CopyButton } from '@/components/ui/copy-button';
import { Popover } from '@/components/ui/popover';

const COMMAND = 'kubectl --kubeconfig fleetglass.kubeconfig get pods -A';

export function KubectlButton(): ReactNode {
  const isPerUser = Boolean(useFleet()?.viewer.name);
  const trigger = (
    <Button className="ml-2">
      <SquareTerminal />
      Use with kubectl
    </Button>
  );
  return (
    <Popover label="Use with kubectl" align="end" trigger={trigger} className="w-[32rem] gap-3 p-4">
      <p>
        This kubeconfig has one context for the whole fleet, and one for each cluster. It holds{' '}
        {isPerUser ? 'a credential with your permissions' : 'this server’s token'}, so keep it as
        you would a password.
      </p>
      <DownloadLink href="/api/kubeconfig" variant="primary" className="self-start">
        <Download />
        Download the kubeconfig
      </DownloadLink>
      <div className="flex items-center gap-2 rounded-md border bg-panel py-1 pr-1 pl-3">
        <code className="flex-1 font-mono text-xs">{COMMAND}</code>
        <CopyButton text={COMMAND} label="Copy the command" />
      </div>
      <p className="text-muted">
        {isPerUser
          ? 'It expires, and you can revoke it under My access.'
          : 'A generated token expires when the server stops; set FLEETGLASS_TOKEN for one that lasts.'}{' '}
        Exec, cp, debug and port-forward work through it too.
      </p>
    </Popover>
  );
}
