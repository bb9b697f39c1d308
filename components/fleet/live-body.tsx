import clsx from 'clsx';
import type { ReactNode } from 'react';
import { useLinkStatus } from '@/components/data/use-stream';
import { CoverageNotice } from '@/components/resources/coverage-notice';
import type { Coverage } from '@/lib/api/coverage';
import { SyncNotice } from './sync-notice';

interface Props {
  coverage: Coverage | undefined;
  /** What is shown answers an earlier request. */
  isOutdated?: boolean;
  footer?: ReactNode;
  children: ReactNode;
}

/** A screen's scrolling content with its coverage beneath. It loses its colours unless it is live. */
export function LiveBody({ coverage, isOutdated, footer, children }: Props): ReactNode {
  const isLive = useLinkStatus().phase === 'open' && !isOutdated;
  return (
    <>
      <div
        // The first answer brings bars above this box: a new one takes its place, and none jumps.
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
