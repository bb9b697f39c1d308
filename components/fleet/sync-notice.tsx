import { Clock3 } from 'lucide-react';
import type { ReactNode } from 'react';
import { countOf } from '@/components/ui/format';
import { Notice } from '@/components/ui/notice';
import type { Coverage } from '@/lib/api/coverage';
import { linesOfObjects } from './key-coverage';

/**
 * Names the clusters that are still syncing. It appears after a delay, so a brief sync is not
 * shown.
 */
export function SyncNotice({ coverage }: { coverage: Coverage }): ReactNode {
  const syncing = linesOfObjects(coverage).filter(({ state }) => state === 'syncing');
  const [first] = syncing;
  if (!first) return null;
  return (
    <div className="animate-late">
      <Notice icon={Clock3} edge="top">
        <p className="truncate">
          Still reading {syncing.length > 1 ? countOf(syncing.length, 'cluster') : first.name}.{' '}
          {syncing.length === 1 && <span className="text-muted">{first.message}</span>}
        </p>
      </Notice>
    </div>
  );
}
