import clsx from 'clsx';
import { X } from 'lucide-react';
import { Dialog } from 'radix-ui';
import { type ReactNode, useState } from 'react';
import { IconButton } from './button';

interface Props {
  title: string;
  className?: string;
  onClose: () => void;
  children: ReactNode;
}

/** A dialog that is open for as long as it is mounted. */
export function Modal({ title, className, onClose, children }: Props): ReactNode {
  // Radix returns the focus only to a trigger of its own.
  const [opener] = useState(() => document.activeElement);
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Overlay className="fixed inset-0 z-50 animate-appear bg-scrim" />
        <Dialog.Content
          aria-describedby={undefined}
          onCloseAutoFocus={() => opener instanceof HTMLElement && opener.focus()}
          className={clsx(
            'floating fixed inset-x-4 top-[9vh] mx-auto flex max-h-[82vh] flex-col overflow-hidden',
            className,
          )}
        >
          <div className="flex h-11 shrink-0 items-center gap-2 border-b pr-2 pl-4">
            <Dialog.Title className="flex-1 truncate text-base font-semibold">{title}</Dialog.Title>
            <IconButton icon={X} label="Close" onClick={onClose} />
          </div>
          {children}
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

/** The dialog's buttons, after the reason why the last attempt failed. */
export function ModalFooter({
  error,
  children,
}: {
  error?: Error | null;
  children: ReactNode;
}): ReactNode {
  return (
    <div className="flex shrink-0 items-center justify-end gap-2 border-t px-4 py-2.5">
      {error && (
        <p role="alert" className="min-w-0 flex-1 wrap-anywhere text-bad">
          {error.message}
        </p>
      )}
      {children}
    </div>
  );
}
