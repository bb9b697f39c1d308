import { FlaskConical } from 'lucide-react';
import type { ReactNode } from 'react';
import { AccountMenu } from '@/components/access/account-menu';
import { useFleet } from '@/components/data/use-stream';
import { Palette } from '@/components/palette/palette';
import { SaveViewButton } from '@/components/views/save-view-button';
import { FleetPill } from './fleet-pill';
import { KeyHelp } from './key-help';
import { SidebarMenu } from './rail-menu';
import { ClusterScope, NamespaceScope } from './scope-pickers';
import { useGoToKeys } from './use-go-to-keys';

export function TopBar(): ReactNode {
  const fleet = useFleet();
  useGoToKeys();
  return (
    <header className="flex h-11 shrink-0 items-center gap-1 border-b px-2 lg:gap-2 lg:pr-4">
      <SidebarMenu />
      <ClusterScope />
      <span aria-hidden className="h-4 rotate-12 border-l border-line-strong max-lg:hidden" />
      <NamespaceScope />
      <span className="flex-1" />
      {fleet?.demo && (
        <span
          title="These clusters are simulated. Start Fleetglass with a kubeconfig to see your own."
          className="flex h-7 shrink-0 items-center gap-1.5 rounded-full bg-accent-soft px-2.5 font-medium text-accent max-sm:px-1.5"
        >
          <FlaskConical />
          <span className="max-lg:sr-only">Demo fleet</span>
        </span>
      )}
      <KeyHelp />
      <SaveViewButton />
      <Palette />
      <FleetPill />
      <AccountMenu />
    </header>
  );
}
