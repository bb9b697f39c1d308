import { usePathname, useSearchParams } from 'next/navigation';
import type { ReactNode } from 'react';
import { buttonClass } from './button';

/** With `inNewTab`, this page stays as it is, and carries on once it has the focus again. */
export function SignInLink({ inNewTab = false }: { inNewTab?: boolean }): ReactNode {
  const pathname = usePathname();
  const search = useSearchParams().toString();
  // The server, or the proxy in front of it, leads a new request through signing in and back.
  const page = search ? `${pathname}?${search}` : pathname;
  return (
    <a href={page} target={inNewTab ? '_blank' : undefined} className={buttonClass('primary')}>
      Sign in
    </a>
  );
}
