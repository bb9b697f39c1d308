import Link from 'next/link';
import type { ReactNode } from 'react';
import { Age } from '@/components/ui/age';
import { formatBytes, formatCount, formatRate } from '@/components/ui/format';
import type { Figures } from './totals';

const CELL = 'text-right whitespace-nowrap tabular-nums';
const NONE = <span className="text-faint">–</span>;

/** `href` leads to the objects that are counted. */
export function FigureCells({ line, href }: { line: Figures; href: string }): ReactNode {
  const { objects, bytes, changesPerSecond, lastEventAt, relists } = line;
  return (
    <>
      <td className={CELL}>
        <Link href={href} prefetch={false} className="link">
          {formatCount(objects)}
        </Link>
      </td>
      <td className={CELL}>{bytes > 0 ? formatBytes(bytes) : NONE}</td>
      <td className={CELL}>{changesPerSecond > 0 ? formatRate(changesPerSecond) : NONE}</td>
      <td className={CELL}>{lastEventAt ? <Age time={lastEventAt} ago /> : NONE}</td>
      <td className={CELL}>{relists > 0 ? formatCount(relists) : NONE}</td>
    </>
  );
}
