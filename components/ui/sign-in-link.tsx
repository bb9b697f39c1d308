import { usePathname, useSearchParams } from 'next/navigation';
import type { ReactNode } from 'react';
import { buttonClass } from './button';

/** With `inNewTab`, this page keeps its state, and reconnects when it gets the focus back. */
export function SignInLink({ inNewTab = false }: { inNewTab?: boolean }): ReactNode {
  const pathname = usePathname();
  const search = useSearchParams().toString();
  // The server, or its front proxy, redirects a request for this page to sign-in and back.
  const page = search ? `${pathname}?${search}` : pathname;
  return (
    <a href={page} target={inNewTab ? '_blank' : undefined} className={buttonClass('primary')}>
      Sign in
    </a>
  );
}
