import { ServerOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { StateMessage } from '@/components/ui/state-message';

export function NoClusters(): ReactNode {
  return (
    <StateMessage icon={ServerOff} title="No clusters">
      Add a context to the kubeconfig and it appears here automatically. To read another file, start
      Fleetglass with <code className="text-xs whitespace-nowrap">--kubeconfig</code>; to look
      around first, with <code className="text-xs whitespace-nowrap">--demo</code>.
    </StateMessage>
  );
}
