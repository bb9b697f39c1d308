import clsx from 'clsx';
import { ChevronDown } from 'lucide-react';
import { DropdownMenu } from 'radix-ui';
import { type ReactNode, useRef, useState } from 'react';
import { useHotkeys } from '@/components/hooks/use-hotkeys';
import { useOfferCommands } from '@/components/palette/page-commands';
import { Button } from '@/components/ui/button';
import type { ActionType } from '@/lib/api/features/actions';
import { ACTION_LOOKS, actionCommands } from './looks';

interface Props {
  types: ActionType[];
  onChoose: (type: ActionType) => void;
}

export function ActionMenu({ types, onChoose }: Props): ReactNode {
  const chosen = useRef<ActionType>(null);
  const trigger = useRef<HTMLButtonElement>(null);
  const [open, setOpen] = useState(false);
  useHotkeys({
    actions: () => setOpen(true),
    edit: () => types.includes('edit') && onChoose('edit'),
  });
  useOfferCommands(actionCommands(types, 'this object', onChoose));

  // The dialog opens once the menu has given up the focus, and returns it to the trigger.
  function afterClose(event: Event) {
    if (!chosen.current) return;
    event.preventDefault();
    trigger.current?.focus();
    onChoose(chosen.current);
    chosen.current = null;
  }

  return (
    <DropdownMenu.Root modal={false} open={open} onOpenChange={setOpen}>
      <DropdownMenu.Trigger asChild>
        <Button ref={trigger} aria-keyshortcuts="a">
          Actions
          <ChevronDown className="text-muted" />
        </Button>
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          align="end"
          sideOffset={6}
          onCloseAutoFocus={afterClose}
          // The page's shortcuts are disabled while the menu is open.
          onKeyDown={(event) => event.stopPropagation()}
          className="floating min-w-44 p-1"
        >
          {types.map((type) => {
            const { title, icon: Icon, isDestructive } = ACTION_LOOKS[type];
            return (
              <DropdownMenu.Item
                key={type}
                onSelect={() => (chosen.current = type)}
                className={clsx(
                  'menu-item outline-none data-highlighted:bg-hover',
                  isDestructive && 'text-bad',
                )}
              >
                <Icon />
                {title}
              </DropdownMenu.Item>
            );
          })}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}
