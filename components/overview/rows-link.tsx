import clsx from 'clsx';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { kindHref } from '@/components/fleet/links';
import { type Scope, useScope } from '@/components/fleet/use-scope';

interface Props {
  rows: { kind: string; q: string };
  /** Overrides the scope in the top bar. */
  within?: Partial<Scope>;
  title?: string;
  className?: string;
  children: ReactNode;
}

/** Links a count to the table of the rows that it counts. */
export function RowsLink({ rows, within, title, className, children }: Props): ReactNode {
  const [scope] = useScope();
  return (
    <Link
      href={kindHref(rows.kind, { ...scope, ...within }, rows.q)}
      prefetch={false}
      title={title}
      className={clsx('tabular-nums underline-offset-2 hover:underline', className)}
    >
      {children}
    </Link>
  );
}
