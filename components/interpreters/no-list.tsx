import { OctagonAlert, Unplug } from 'lucide-react';
import type { ReactNode } from 'react';
import { Loading, StateMessage } from '@/components/ui/state-message';
import { useLinkStatus } from '@/components/ui/use-stream';

/** Fills a screen until the list of rules has come. */
export function NoList({ cause }: { cause: string | undefined }): ReactNode {
  const { phase } = useLinkStatus();
  if (cause) {
    return (
      <StateMessage icon={OctagonAlert} title="The rules cannot be shown">
        {cause}
      </StateMessage>
    );
  }
  if (phase === 'open' || phase === 'connecting') return <Loading title="Loading the rules" />;
  return (
    <StateMessage icon={Unplug} title="No rules have arrived">
      They appear when the page is live again.
    </StateMessage>
  );
}
