import type { ReactNode } from 'react';
import type { Target } from '@/lib/api/features/rule';
import { DottedName } from './dotted-name';

export function TargetName({ target }: { target: Target }): ReactNode {
  return (
    <span className="wrap-anywhere">
      {target.kind}{' '}
      <span className="inline-block text-xs text-faint">
        <DottedName name={target.apiVersion} />
      </span>
    </span>
  );
}
