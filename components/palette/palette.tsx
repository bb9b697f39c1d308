import clsx from 'clsx';
import { Command } from 'cmdk';
import { Search } from 'lucide-react';
import { Dialog } from 'radix-ui';
import { type ReactNode, useState } from 'react';
import { ClusterMark } from '@/components/fleet/cluster-name';
import { HealthIcon } from '@/components/fleet/health';
import { useHotkeys } from '@/components/hooks/use-hotkeys';
import { Button } from '@/components/ui/button';
import { Kbd } from '@/components/ui/kbd';
import { usePaletteGroups } from './use-palette-groups';

export function Palette(): ReactNode {
  const [open, setOpen] = useState(false);
  useHotkeys({ palette: () => setOpen(!open) });

  // With a Dialog.Trigger, the focus would return to the button, and Enter would reopen the
  // palette.
  return (
    <Dialog.Root open={open} onOpenChange={setOpen}>
      <Button
        aria-haspopup="dialog"
        aria-keyshortcuts="Control+K Meta+K"
        onClick={() => setOpen(true)}
        className="font-normal text-muted max-lg:px-1.5 lg:w-52"
      >
        <Search />
        <span className="flex-1 text-left max-lg:sr-only">Search or go to…</span>
        <span className="flex max-lg:hidden">
          <Kbd>Ctrl K</Kbd>
        </span>
      </Button>
      <Dialog.Portal>
        <Dialog.Overlay className="fixed inset-0 z-50 animate-appear bg-scrim" />
        <Dialog.Content
          aria-describedby={undefined}
          className="floating fixed inset-x-4 top-[14vh] mx-auto max-w-2xl overflow-hidden"
        >
          <Dialog.Title className="sr-only">Command palette</Dialog.Title>
          <Commands onDone={() => setOpen(false)} />
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

function Commands({ onDone }: { onDone: () => void }) {
  const [search, setSearch] = useState('');
  const groups = usePaletteGroups(search);
  return (
    <Command label="Command" shouldFilter={false} vimBindings={false} loop>
      <div className="flex items-center gap-2.5 border-b px-4">
        <Search className="text-faint" />
        <Command.Input
          value={search}
          onValueChange={setSearch}
          placeholder="A page, a kind, or any name, image, IP address or host"
          className="h-12 min-w-0 flex-1 text-base outline-none"
        />
        <Kbd>Esc</Kbd>
      </div>
      <Command.List className="max-h-[min(28rem,60vh)] scroll-py-8 overflow-auto px-2 pb-2">
        {groups.map(({ heading, items }) => (
          <Command.Group
            key={heading}
            value={heading}
            heading={<span className="block px-2 pt-3 pb-1 text-xs text-faint">{heading}</span>}
          >
            {items.map(
              ({ id, title, icon: Icon, cluster, health, staleness, detail, shortcut, run }) => (
                <Command.Item
                  key={id}
                  value={JSON.stringify(id)}
                  onSelect={() => {
                    onDone();
                    run();
                  }}
                  className={clsx('menu-item', staleness && 'not-current hatched')}
                >
                  <span className="flex w-4 shrink-0 justify-center text-muted">
                    {Icon && <Icon />}
                    {cluster && <ClusterMark name={cluster} />}
                  </span>
                  <span className="min-w-[40%] flex-1 truncate">{title}</span>
                  {detail && <span className="truncate text-xs text-faint">{detail}</span>}
                  {staleness && (
                    <span className="shrink-0 rounded border border-line-strong bg-canvas px-1 text-[11px] leading-4">
                      {staleness}
                    </span>
                  )}
                  {health && (
                    <span role="img" aria-label={health}>
                      <HealthIcon status={health} />
                    </span>
                  )}
                  {shortcut && <Kbd>{shortcut}</Kbd>}
                </Command.Item>
              ),
            )}
          </Command.Group>
        ))}
      </Command.List>
    </Command>
  );
}
