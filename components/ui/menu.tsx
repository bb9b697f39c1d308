import clsx from 'clsx';
import type { LucideIcon } from 'lucide-react';
import Link from 'next/link';
import { DropdownMenu } from 'radix-ui';
import { useRef, type ReactElement, type ReactNode } from 'react';
import { Kbd } from './kbd';

export type MenuItem = {
  title: string;
  icon?: LucideIcon;
  shortcut?: string;
  isDestructive?: boolean;
} & ({ run: () => void } | { href: string });

interface Props {
  trigger: ReactElement;
  items: MenuItem[];
  align?: 'start' | 'end';
  /** Makes the menu controlled. */
  state?: { open: boolean; onOpenChange: (open: boolean) => void };
}

export function Menu({ trigger, items, align = 'start', state }: Props): ReactNode {
  const chosen = useRef<() => void>(null);
  const button = useRef<HTMLButtonElement>(null);

  // An item runs once the menu has given up the focus, so that what it opens can keep it.
  function afterClose(event: Event) {
    if (!chosen.current) return;
    event.preventDefault();
    button.current?.focus();
    chosen.current();
    chosen.current = null;
  }

  return (
    <DropdownMenu.Root modal={false} {...state}>
      <DropdownMenu.Trigger asChild ref={button}>
        {trigger}
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          align={align}
          sideOffset={6}
          collisionPadding={8}
          onCloseAutoFocus={afterClose}
          // The page's shortcuts are disabled while the menu is open.
          onKeyDown={(event) => event.stopPropagation()}
          className="floating max-w-[90vw] min-w-44 p-1"
        >
          {items.map((item) => {
            const { title, icon: Icon, shortcut, isDestructive } = item;
            const content = (
              <>
                {Icon && <Icon />}
                <span className="flex-1 truncate">{title}</span>
                {shortcut && <Kbd>{shortcut}</Kbd>}
              </>
            );
            return (
              <DropdownMenu.Item
                key={title}
                asChild={'href' in item}
                onSelect={() => (chosen.current = 'run' in item ? item.run : null)}
                className={clsx(
                  'menu-item outline-none data-highlighted:bg-hover',
                  isDestructive && 'text-bad',
                )}
              >
                {'href' in item ? (
                  <Link href={item.href} prefetch={false}>
                    {content}
                  </Link>
                ) : (
                  content
                )}
              </DropdownMenu.Item>
            );
          })}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}
