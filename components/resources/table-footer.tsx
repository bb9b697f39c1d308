import type { ReactNode } from 'react';
import { countOf } from '@/components/ui/format';
import { Kbd } from '@/components/ui/kbd';
import type { RowWindow } from '@/lib/api/window';

const HINTS = [
  ['j k', 'Move'],
  ['Enter', 'Open'],
  ['/', 'Filter'],
  ['b', 'Group'],
  ['p', 'Pause'],
];

const POD_HINTS = [
  ['t', 'Shell'],
  ['!', 'Run in all'],
];

interface FooterProps {
  window: RowWindow;
  canSelect: boolean;
  hasPods: boolean;
}

export function TableFooter({ window, canSelect, hasPods }: FooterProps): ReactNode {
  const clusters = Object.keys(window.facets.cluster).length;
  const namespaces = Object.keys(window.facets.namespace).length;
  return (
    <div className="flex h-8 shrink-0 items-center gap-4 border-t px-4 text-xs text-faint">
      <p className="flex-1 truncate tabular-nums">
        {countOf(window.total, 'row')} in {countOf(clusters, 'cluster')}
        {namespaces > 0 && ` and ${countOf(namespaces, 'namespace')}`}
      </p>
      {[
        ...HINTS,
        ...(canSelect ? [['x', 'Select']] : []),
        ...(hasPods ? POD_HINTS : []),
        ['?', 'All keys'],
      ].map(([keys, action]) => (
        <span key={keys} className="flex items-center gap-1.5 @max-3xl:hidden">
          <Kbd>{keys}</Kbd>
          {action}
        </span>
      ))}
    </div>
  );
}
