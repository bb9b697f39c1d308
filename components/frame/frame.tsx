'use client';

import { NuqsAdapter } from 'nuqs/adapters/next/app';
import type { ReactNode } from 'react';
import { useExpireEditDrafts } from '@/components/actions/use-edit-draft';
import { DataProvider } from '@/components/data/data-provider';
import { ClusterNamesProvider } from '@/components/fleet/cluster-names';
import { PageCommandsProvider } from '@/components/palette/page-commands';
import { GoneClustersNotice } from './gone-clusters-notice';
import { ConnectionBanner } from './link-banner';
import { Sidebar } from './rail';
import { TopBar } from './top-bar';
import { useLineKeys } from './use-line-keys';
import { useVisibleControls } from './use-visible-controls';

export function Frame({ children }: { children: ReactNode }): ReactNode {
  useVisibleControls();
  useLineKeys();
  useExpireEditDrafts();
  return (
    <NuqsAdapter>
      <DataProvider>
        <ClusterNamesProvider>
          <PageCommandsProvider>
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
              </div>
            </div>
          </PageCommandsProvider>
        </ClusterNamesProvider>
      </DataProvider>
    </NuqsAdapter>
  );
}
