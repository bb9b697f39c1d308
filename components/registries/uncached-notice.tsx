import { DatabaseZap } from 'lucide-react';
import type { ReactNode } from 'react';
import { CauseList } from '@/components/fleet/cause-list';
import { useKinds } from '@/components/fleet/kinds';
import { countOf } from '@/components/ui/format';
import { Notice, NoticeDetails } from '@/components/ui/notice';
import { type ClusterCoverage, unselectedKindsOf } from '@/lib/api/coverage';
import { AddKindLink } from './add-kind-link';

const NAMED = 4;

interface Props {
  /** The coverage of each kind that the view draws on. */
  clusters: ClusterCoverage[];
  edge?: 'top' | 'bottom';
}

/** Names the kinds that a view lacks because no registry selects them, and offers to cache them. */
export function UncachedNotice({ clusters, edge = 'top' }: Props): ReactNode {
  const served = useKinds();
  const lacking = clusters.filter(({ unselectedKinds }) => unselectedKinds);
  if (lacking.length === 0) return null;
  const kinds = unselectedKindsOf(lacking).map(
    (id) => served.find((one) => one.id === id)?.kind ?? id,
  );
  const more = kinds.length > NAMED ? ` and ${kinds.length - NAMED} more` : '';
  const distinct = [...new Map(lacking.map((line) => [line.name, line])).values()];
  const where = distinct.length > 1 ? countOf(distinct.length, 'cluster') : distinct[0]!.name;
  const action = (
    <>
      <AddKindLink clusters={lacking} />
      <NoticeDetails label="Not cached">
        <CauseList clusters={distinct} />
      </NoticeDetails>
    </>
  );
  return (
    <Notice icon={DatabaseZap} edge={edge} action={action}>
      <p title={kinds.join(', ')}>
        <strong className="font-semibold">
          Not cached: {kinds.slice(0, NAMED).join(', ')}
          {more}.
        </strong>{' '}
        <span className="text-muted">
          The registries leave out some or all of these in {where}, so this view lacks them.
        </span>
      </p>
    </Notice>
  );
}
