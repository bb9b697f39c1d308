import clsx from 'clsx';
import type { ComponentProps, ReactNode } from 'react';
import { buttonClass, type Variant } from './button';

type Props = ComponentProps<'a'> & { variant: Variant };

/** A link that saves a file, once even on a double click. Without an `href` it is disabled. */
export function DownloadLink({ variant, className, onClick, ...props }: Props): ReactNode {
  return (
    <a
      role="link"
      download
      aria-disabled={!props.href}
      className={clsx(buttonClass(variant), 'aria-disabled:opacity-50', className)}
      onClick={(event) => (event.detail > 1 ? event.preventDefault() : onClick?.(event))}
      {...props}
    />
  );
}
