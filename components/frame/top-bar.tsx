import { FlaskConical, Lock, type LucideIcon, Menu } from 'lucide-react';
import { Dialog } from 'radix-ui';
import { useState, type ReactNode } from 'react';
import { AccountMenu } from '@/components/access/account-menu';
import { useFleet } from '@/components/data/use-stream';
import { Palette } from '@/components/palette/palette';
import { IconButton } from '@/components/ui/button';
import { SaveViewButton } from '@/components/views/save-view-button';
import { FleetPill } from './fleet-pill';
import { KeyHelp } from './key-help';
import { useGoToKeys } from './navigation-keys';
import { ClusterScope, NamespaceScope } from './scope-pickers';
import { Sidebar } from './sidebar';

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
        <Mode
          icon={FlaskConical}
          title="Demo fleet"
          hint="These clusters are simulated. Start Fleetglass with a kubeconfig to see your own."
        />
      )}
      {fleet?.readOnly && (
        <Mode
          icon={Lock}
          title="Read-only"
          hint="Fleetglass runs with --read-only, so it has no actions, shells, files or forwards."
        />
      )}
      <KeyHelp />
      <SaveViewButton />
      <Palette />
      <FleetPill />
      <AccountMenu />
    </header>
  );
}

/** Shows the sidebar as a dialog on a narrow screen. */
function SidebarMenu(): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <Dialog.Root open={open} onOpenChange={setOpen}>
      <Dialog.Trigger asChild>
        <IconButton icon={Menu} label="Menu" className="md:hidden" />
      </Dialog.Trigger>
      <Dialog.Portal>
        <Dialog.Overlay className="fixed inset-0 z-50 animate-appear bg-scrim" />
        <Dialog.Content
          aria-describedby={undefined}
          onClick={({ target }) =>
            target instanceof Element && target.closest('a') && setOpen(false)
          }
          className="fixed inset-y-0 left-0 z-50 flex shadow-float outline-none"
        >
          <Dialog.Title className="sr-only">Menu</Dialog.Title>
          <Sidebar className="w-64" />
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

function Mode({
  icon: Icon,
  title,
  hint,
}: {
  icon: LucideIcon;
  title: string;
  hint: string;
}): ReactNode {
  return (
    <span
      title={hint}
      className="flex h-7 shrink-0 items-center gap-1.5 rounded-full bg-accent-soft px-2.5 font-medium text-accent max-sm:px-1.5"
    >
      <Icon />
      <span className="max-lg:sr-only">{title}</span>
    </span>
  );
}
