import clsx from 'clsx';
import { KeyRound, X } from 'lucide-react';
import { Dialog } from 'radix-ui';
import { useRef, useState, type KeyboardEvent, type MouseEvent, type ReactNode } from 'react';
import { useConnectionStatus } from '@/components/data/use-stream';
import { IconButton } from './button';
import { Notice } from './notice';
import { SignInLink } from './sign-in-link';

interface Props {
  title: string;
  className?: string;
  onClose: () => void;
  children: ReactNode;
}

/** Ignores the repeats of the key that opened the dialog, and of Enter outside a text. */
function useIgnoreHeldKeys(): (event: KeyboardEvent) => void {
  const hasOwnPress = useRef(false);
  return (event) => {
    const { key, repeat, target } = event;
    if (!repeat) {
      hasOwnPress.current = true;
      return;
    }
    const isInText =
      target instanceof Element && target.closest('textarea, [contenteditable=true]');
    if (!hasOwnPress.current || (key === 'Enter' && !isInText)) event.preventDefault();
  };
}

/**
 * A dialog that is open while it is mounted. Each step needs its own click or key press, so a
 * double click or a held key cannot skip one.
 */
export function Modal({ title, className, onClose, children }: Props): ReactNode {
  // Radix returns the focus only to a trigger of its own.
  const [opener] = useState(() => document.activeElement);
  const { phase } = useConnectionStatus();
  const ignoreHeldKeys = useIgnoreHeldKeys();
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Overlay
          className="fixed inset-0 z-50 animate-appear bg-scrim"
          onClickCapture={ignoreRepeatedClick}
          onClick={onClose}
        />
        <Dialog.Content
          aria-describedby={undefined}
          onPointerDownOutside={(event) => event.preventDefault()}
          onEscapeKeyDown={(event) => event.repeat && event.preventDefault()}
          onKeyDownCapture={ignoreHeldKeys}
          onCloseAutoFocus={() => opener instanceof HTMLElement && opener.focus()}
          className={clsx(
            'floating fixed inset-x-4 top-[9vh] mx-auto flex max-h-[82vh] flex-col overflow-hidden',
            className,
          )}
        >
          <div className="flex h-11 shrink-0 items-center gap-2 border-b pr-2 pl-4">
            <Dialog.Title className="flex-1 truncate text-base font-semibold">{title}</Dialog.Title>
            <IconButton
              icon={X}
              label="Close"
              onClickCapture={ignoreRepeatedClick}
              onClick={onClose}
            />
          </div>
          {phase === 'signed-out' && (
            <Notice icon={KeyRound} tone="accent" action={<SignInLink inNewTab />}>
              <strong className="font-semibold">Your session has ended.</strong> Sign in from a new
              tab, and then carry on here.
            </Notice>
          )}
          {children}
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

/** Shows the dialog's buttons, and the error of the last attempt. */
export function ModalFooter({
  error,
  children,
}: {
  error?: Error | null;
  children: ReactNode;
}): ReactNode {
  return (
    <div
      onClickCapture={ignoreRepeatedClick}
      className="flex shrink-0 flex-wrap items-center justify-end gap-2 border-t px-4 py-2.5"
    >
      {error && (
        <p role="alert" className="min-w-0 wrap-anywhere text-bad max-sm:w-full sm:flex-1">
          {error.message}
        </p>
      )}
      {children}
    </div>
  );
}

/**
 * Ignores the second click of a double click, which was aimed at whatever was there before the
 * first.
 */
export function ignoreRepeatedClick(event: MouseEvent): void {
  if (event.detail < 2) return;
  event.preventDefault();
  event.stopPropagation();
}
