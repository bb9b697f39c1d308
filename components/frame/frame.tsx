'use client';

import { Info, KeyRound, Unplug } from 'lucide-react';
import { NuqsAdapter } from 'nuqs/adapters/next/app';
import type { ReactNode } from 'react';
import { useExpireEditDrafts } from '@/components/actions/use-edit-draft';
import { DataProvider } from '@/components/data/data-provider';
import { useConnectionStatus, useReconnect } from '@/components/data/use-stream';
import { Dock } from '@/components/dock/dock';
import { DockProvider } from '@/components/dock/use-dock';
import { ClusterNamesProvider } from '@/components/fleet/cluster-name';
import { ScopeProvider, useGoneClusters, useScope } from '@/components/fleet/use-scope';
import { PageCommandsProvider } from '@/components/palette/page-commands';
import { Age } from '@/components/ui/age';
import { Button } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import { SignInLink } from '@/components/ui/sign-in-link';
import { useLineKeys } from './navigation-keys';
import { Sidebar } from './sidebar';
import { TopBar } from './top-bar';
import { useVisibleControls } from './use-visible-controls';

export function Frame({ children }: { children: ReactNode }): ReactNode {
  useVisibleControls();
  useLineKeys();
  useExpireEditDrafts();
  return (
    <NuqsAdapter>
      <DataProvider>
        <ClusterNamesProvider>
          <ScopeProvider>
            <PageCommandsProvider>
              <DockProvider>
                <a href="#content" className="floating fixed -top-20 left-2 px-3 py-2 focus:top-2">
                  Skip to the content
                </a>
                <div className="flex h-dvh overflow-hidden">
                  <Sidebar className="w-52 max-md:hidden" />
                  <div className="flex min-w-0 flex-1 flex-col">
                    <TopBar />
                    <main id="content" className="flex min-h-0 flex-1 flex-col">
                      <ConnectionBanner />
                      <GoneClustersNotice />
                      {children}
                    </main>
                    <Dock />
                  </div>
                </div>
              </DockProvider>
            </PageCommandsProvider>
          </ScopeProvider>
        </ClusterNamesProvider>
      </DataProvider>
    </NuqsAdapter>
  );
}

/** Says that the URL names clusters which are not in the fleet, and are ignored. */
function GoneClustersNotice(): ReactNode {
  const gone = useGoneClusters();
  const [{ cluster }, setScope] = useScope();
  if (gone.length === 0) return null;
  const dismiss = <Button onClick={() => setScope({ cluster })}>Dismiss</Button>;
  return (
    <Notice icon={Info} tone={cluster.length > 0 ? 'plain' : 'warn'} action={dismiss}>
      {gone.length === 1 ? 'The cluster' : 'The clusters'} {gone.join(', ')}{' '}
      {gone.length === 1 ? 'is' : 'are'} not in the fleet, so this shows{' '}
      {cluster.length > 0 ? (
        'the others that were chosen'
      ) : (
        <strong className="font-semibold">all clusters</strong>
      )}
      .
    </Notice>
  );
}

/** Explains why the page is not live while the stream is down. */
function ConnectionBanner(): ReactNode {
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
        {phase === 'silent' ? 'No updates are arriving.' : 'Disconnected from Fleetglass.'}
      </strong>{' '}
      {phase === 'silent'
        ? 'The likely cause is a proxy that buffers responses: turn that off for /api/stream.'
        : message}{' '}
      Reconnecting… {age}
    </Notice>
  );
}
