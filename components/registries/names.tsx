import type { ReactNode } from 'react';
import { formatCount } from '@/components/ui/format';

/** A few names, with all of them in the tooltip. */
export function Names({ names, most = 3 }: { names: string[]; most?: number }): ReactNode {
  const rest = names.length - most;
  return (
    <span title={rest > 0 ? names.join(', ') : undefined} className="wrap-anywhere">
      {names.slice(0, most).join(', ')}
      {rest > 0 && <span className="text-muted"> and {formatCount(rest)} more</span>}
    </span>
  );
}
