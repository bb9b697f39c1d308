import { ChevronLeft, ChevronRight } from 'lucide-react';
import { type ReactNode, useEffect, useEffectEvent } from 'react';
import { IconButton } from './button';
import { formatCount } from './format';

interface Props {
  offset: number;
  size: number;
  total: number;
  onChange: (offset: number, history: 'push' | 'replace') => void;
}

/**
 * Renders nothing if everything fits on one page. An offset past the end moves to the last page.
 */
export function Pager({ offset, size, total, onChange }: Props): ReactNode {
  const isPastEnd = total > 0 && offset >= total;
  const goToLast = useEffectEvent(() => onChange(Math.floor((total - 1) / size) * size, 'replace'));
  useEffect(() => {
    if (isPastEnd) goToLast();
  }, [isPastEnd, offset]);

  if (offset === 0 && total <= size) return null;
  return (
    <div className="flex h-9 shrink-0 items-center justify-end gap-1 border-t px-2 text-muted tabular-nums">
      {formatCount(Math.min(offset + 1, total))}–{formatCount(Math.min(offset + size, total))} of{' '}
      {formatCount(total)}
      <IconButton
        icon={ChevronLeft}
        label="Previous page"
        disabled={offset === 0}
        onClick={() => onChange(Math.max(0, offset - size), 'push')}
      />
      <IconButton
        icon={ChevronRight}
        label="Next page"
        disabled={offset + size >= total}
        onClick={() => onChange(offset + size, 'push')}
      />
    </div>
  );
}
