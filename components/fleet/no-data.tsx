import { OctagonAlert, Unplug } from 'lucide-react';
import type { ReactNode } from 'react';
import { useConnectionStatus } from '@/components/data/use-stream';
import { Loading, StateMessage } from '@/components/ui/state-message';

interface Props {
  /** What the screen lists, in the plural. */
  noun: string;
  cause: string | undefined;
  /** Buttons to show with the cause. */
  actions?: ReactNode;
}

/** Fills a screen until its first data arrives. */
export function NoData({ noun, cause, actions }: Props): ReactNode {
  const { phase } = useConnectionStatus();
  if (cause) {
    return (
      <StateMessage icon={OctagonAlert} title={`The ${noun} cannot be shown`} actions={actions}>
        {cause}
      </StateMessage>
    );
  }
  if (phase === 'open' || phase === 'connecting') return <Loading title={`Loading the ${noun}`} />;
  return (
    <StateMessage icon={Unplug} title={`No ${noun} have arrived`}>
      They appear when the page is live again.
    </StateMessage>
  );
}
