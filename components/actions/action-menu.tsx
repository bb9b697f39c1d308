import clsx from 'clsx';
import { ChevronDown } from 'lucide-react';
import { DropdownMenu } from 'radix-ui';
import { type ReactNode, useRef, useState } from 'react';
import { useHotkeys } from '@/components/hooks/use-hotkeys';
import { type PaletteCommand, useOfferCommands } from '@/components/palette/page-commands';
import { Button } from '@/components/ui/button';
import type { ActionType } from '@/lib/api/features/actions';
import { actionCommands, lookOf } from './looks';

interface Props {
  kind: string;
  types: ActionType[];
  onChoose: (type: ActionType) => void;
  /** Items that are no action, such as a link to another page. They follow the harmless actions. */
  others?: PaletteCommand[];
}

/** The actions of the object in the drawer, with their keys and their commands in the palette. */
export function ActionMenu(props: Props): ReactNode {
  const { kind, types, onChoose, others = [] } = props;
  const [open, setOpen] = useState(false);
  useHotkeys({
    actions: () => setOpen(true),
    edit: () => types.includes('edit') && onChoose('edit'),
  });
  useOfferCommands([...actionCommands(types, kind, 'this object', onChoose), ...others]);
  return (
    <ActionDropdown
      {...props}
      label="Actions"
      shortcut="a"
      state={{ open, onOpenChange: setOpen }}
    />
  );
}

interface DropdownProps extends Props {
  label: string;
  shortcut?: string;
  /** Makes the menu controlled. */
  state?: { open: boolean; onOpenChange: (open: boolean) => void };
}

export function ActionDropdown(props: DropdownProps): ReactNode {
  const { kind, types, onChoose, others = [], label, shortcut, state } = props;
  const chosen = useRef<() => void>(null);
  const trigger = useRef<HTMLButtonElement>(null);
  const actions = types.map((type) => ({ ...lookOf(type, kind), run: () => onChoose(type) }));
  const items = [
    ...actions.filter(({ isDestructive }) => !isDestructive),
    ...others.map((other) => ({ ...other, isDestructive: false })),
    ...actions.filter(({ isDestructive }) => isDestructive),
  ];

  // The dialog opens once the menu has given up the focus, and returns it to the trigger.
  function afterClose(event: Event) {
    if (!chosen.current) return;
    event.preventDefault();
    trigger.current?.focus();
    chosen.current();
    chosen.current = null;
  }

  return (
    <DropdownMenu.Root modal={false} {...state}>
      <DropdownMenu.Trigger asChild>
        <Button ref={trigger} aria-keyshortcuts={shortcut}>
          {label}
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
          {items.map(({ title, icon: Icon, isDestructive, run }) => (
            <DropdownMenu.Item
              key={title}
              onSelect={() => (chosen.current = run)}
              className={clsx(
                'menu-item outline-none data-highlighted:bg-hover',
                isDestructive && 'text-bad',
              )}
            >
              {Icon && <Icon />}
              {title}
            </DropdownMenu.Item>
          ))}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}
