import { Menu } from 'lucide-react';
import { Dialog } from 'radix-ui';
import { type ReactNode, useState } from 'react';
import { IconButton } from '@/components/ui/button';
import { Sidebar } from './rail';

/** Shows the sidebar as a dialog on a narrow screen. */
export function SidebarMenu(): ReactNode {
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
