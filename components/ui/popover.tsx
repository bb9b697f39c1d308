import clsx from 'clsx';
import { Popover as Radix } from 'radix-ui';
import type { ReactElement, ReactNode } from 'react';

interface Props {
  label: string;
  trigger: ReactElement;
  align?: 'start' | 'end';
  className?: string;
  /** Makes the popover controlled. */
  state?: { open: boolean; onOpenChange: (open: boolean) => void };
  /** Mounted only while open, so its hooks fetch only then. */
  children: ReactNode;
}

export function Popover({
  label,
  trigger,
  align = 'start',
  className,
  state,
  children,
}: Props): ReactNode {
  return (
    <Radix.Root {...state}>
      <Radix.Trigger asChild>{trigger}</Radix.Trigger>
      <Radix.Portal>
        <Radix.Content
          aria-label={label}
          align={align}
          sideOffset={6}
          collisionPadding={8}
          className={clsx(
            'floating flex max-h-[min(30rem,var(--radix-popover-content-available-height))] max-w-[min(36rem,100vw-1rem)] flex-col overflow-hidden',
            className,
          )}
        >
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

export const PopoverClose = Radix.Close;
