import clsx from 'clsx';
import type { LucideIcon } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';

interface Props {
  href: string;
  title: string;
  hint?: string;
  icon?: LucideIcon;
  current: boolean;
  /** A control at the end of the line. */
  children?: ReactNode;
}

/**
 * Classes for the control at the end of a link. On a wide screen with a mouse, it is hidden until
 * hovered.
 */
export const SIDEBAR_CONTROL =
  'right-0 bg-inherit group-hover/link:opacity-100! focus-visible:opacity-100! md:[@media(hover:hover)]:absolute md:[@media(hover:hover)]:opacity-0';

export function SidebarLink({
  href,
  title,
  hint,
  icon: Icon,
  current,
  children,
}: Props): ReactNode {
  return (
    <li
      className={clsx(
        'group/link relative flex rounded-md',
        current ? 'bg-accent-soft font-medium text-accent' : 'text-muted hover:bg-hover',
      )}
    >
      <Link
        href={href}
        prefetch={false}
        title={hint}
        aria-current={current ? 'page' : undefined}
        className={clsx(
          'flex h-7 min-w-0 flex-1 items-center gap-2 rounded-md px-2',
          !Icon && 'pl-[30px]',
        )}
      >
        {Icon && <Icon />}
        <span className="truncate">{title}</span>
      </Link>
      {children}
    </li>
  );
}

export function SidebarHeading({ children }: { children: ReactNode }): ReactNode {
  return <h2 className="px-2 pt-3 pb-1 text-xs font-medium text-faint">{children}</h2>;
}
