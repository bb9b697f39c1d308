import clsx from 'clsx';
import type { ReactNode } from 'react';
import { useConnectionStatus } from '@/components/data/use-stream';
import { CoverageNotice } from '@/components/resources/coverage-notice';
import type { Coverage } from '@/lib/api/coverage';
import { SyncNotice } from './sync-notice';

interface Props {
  coverage: Coverage | undefined;
  /** True if the content shown belongs to an earlier request. */
  isOutdated?: boolean;
  footer?: ReactNode;
  children: ReactNode;
}

/**
 * A screen's scrolling content, with coverage notices beneath. It is greyed out unless it is live.
 */
export function LiveBody({ coverage, isOutdated, footer, children }: Props): ReactNode {
  const isLive = useConnectionStatus().phase === 'open' && !isOutdated;
  return (
    <>
      <div
        // The first response adds bars above this box. Remounting the box avoids a layout shift.
        key={coverage ? 'answer' : 'no answer'}
        className={clsx(
          '@container flex min-h-0 flex-1 flex-col overflow-auto',
          !isLive && 'not-current',
        )}
      >
        {children}
      </div>
      {footer}
      {coverage && <SyncNotice coverage={coverage} />}
      {coverage && <CoverageNotice coverage={coverage} />}
    </>
  );
}
