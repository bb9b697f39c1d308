import { Lock } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { buttonClass } from '@/components/ui/button';
import { countOf } from '@/components/ui/format';
import { Notice, NoticeDetails } from '@/components/ui/notice';
import type { ClusterCoverage } from '@/lib/api/coverage';
import { CauseList } from './cause-list';

export function MyAccessLink(): ReactNode {
  return (
    <Link href="/access" prefetch={false} className={buttonClass()}>
      My access
    </Link>
  );
}

/**
 * Says that these clusters hold more than the user may see. It is not styled as a warning, since
 * nothing has failed.
 */
export function PermissionsNotice({ clusters }: { clusters: ClusterCoverage[] }): ReactNode {
  const action = (
    <>
      <NoticeDetails label="Your permissions" text="Where">
        <CauseList clusters={clusters} />
      </NoticeDetails>
      <MyAccessLink />
    </>
  );
  const [first] = clusters;
  return (
    <Notice icon={Lock} edge="top" action={action}>
      <p className="line-clamp-2 sm:line-clamp-1">
        <strong className="font-semibold">Your permissions limit this view</strong> in{' '}
        {clusters.length > 1 ? countOf(clusters.length, 'cluster') : first?.name}
        {clusters.length === 1 ? <span className="text-muted">: {first?.message}</span> : '.'}
      </p>
    </Notice>
  );
}
