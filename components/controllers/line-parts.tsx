import clsx from 'clsx';
import type { LucideIcon } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { Age } from '@/components/ui/age';
import { buttonClass } from '@/components/ui/button';
import { formatCount } from '@/components/ui/format';

const COLUMNS = 7;
const NUMBER = 'text-right whitespace-nowrap tabular-nums';
const NONE = <span className="text-faint">–</span>;

export interface Figures {
  version: string;
  queueDepth: number;
  reconciles: number;
  lastErrorAt: string | undefined;
}

export function FigureCells({ version, queueDepth, reconciles, lastErrorAt }: Figures): ReactNode {
  return (
    <>
      <td title={version} className="truncate">
        {version || NONE}
      </td>
      <td className={NUMBER}>{queueDepth > 0 ? formatCount(queueDepth) : NONE}</td>
      <td className={NUMBER}>{formatCount(reconciles)}</td>
      <td className={NUMBER}>{lastErrorAt ? <Age time={lastErrorAt} ago /> : NONE}</td>
    </>
  );
}

interface LinkProps {
  icon: LucideIcon;
  label: string;
  href: string;
}

export function IconLink({ icon: Icon, label, href }: LinkProps): ReactNode {
  return (
    <Link
      href={href}
      prefetch={false}
      aria-label={label}
      title={label}
      className={buttonClass('icon')}
    >
      <Icon />
    </Link>
  );
}

/** Messages are long, so they get the table's whole width, beneath the line that they are about. */
export function NoteLine(props: { className: string; children: ReactNode }): ReactNode {
  return (
    <tr>
      <td colSpan={COLUMNS} className={clsx('pr-4 pb-2 text-xs text-muted', props.className)}>
        {props.children}
      </td>
    </tr>
  );
}
