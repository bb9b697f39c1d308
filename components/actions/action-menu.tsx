import { ChevronDown } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useHotkeys } from '@/components/hooks/use-hotkeys';
import { type PaletteCommand, useOfferCommands } from '@/components/palette/page-commands';
import { Button } from '@/components/ui/button';
import { Menu } from '@/components/ui/menu';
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
  const actions = types.map((type) => ({ ...lookOf(type, kind), run: () => onChoose(type) }));
  const items = [
    ...actions.filter(({ isDestructive }) => !isDestructive),
    ...others,
    ...actions.filter(({ isDestructive }) => isDestructive),
  ];

  return (
    <Menu
      trigger={
        <Button aria-keyshortcuts={shortcut}>
          {label}
          <ChevronDown className="text-muted" />
        </Button>
      }
      items={items}
      align="end"
      state={state}
    />
  );
}
