import type { ReactNode } from 'react';
import type { Target } from '@/lib/api/rule';

export function TargetName({ target }: { target: Target }): ReactNode {
  return (
    <span className="wrap-anywhere">
      {target.kind} <span className="inline-block text-xs text-faint">{target.apiVersion}</span>
    </span>
  );
}
