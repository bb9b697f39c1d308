import { KeyRound, Unplug } from 'lucide-react';
import type { ReactNode } from 'react';
import { useConnectionStatus, useReconnect } from '@/components/data/use-stream';
import { Age } from '@/components/ui/age';
import { Button } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import { SignInLink } from '@/components/ui/sign-in-link';

/** Explains why the page is not live while the stream is down. */
export function ConnectionBanner(): ReactNode {
  const { phase, since, message } = useConnectionStatus();
  const reconnect = useReconnect();
  if (phase === 'open' || phase === 'connecting') return null;

  const age = since && (
    <>
      What you see is from <Age time={since} ago />.
    </>
  );
  if (phase === 'signed-out') {
    return (
      <Notice icon={KeyRound} tone="accent" role="alert" action={<SignInLink />}>
        <strong className="font-semibold">Your session has ended.</strong> Sign in to carry on.{' '}
        {age}
      </Notice>
    );
  }
  const retry = <Button onClick={reconnect}>Retry now</Button>;
  return (
    <Notice icon={Unplug} tone="warn" role="alert" action={retry}>
      <strong className="font-semibold">
        {phase === 'silent' ? 'No updates are arriving.' : 'Cut off from Fleetglass.'}
      </strong>{' '}
      {phase === 'silent'
        ? 'The likely cause is a proxy that buffers responses: turn that off for /api/stream.'
        : message}{' '}
      Reconnecting… {age}
    </Notice>
  );
}
