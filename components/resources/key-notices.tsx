import { Info, SearchX, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { ClusterName } from '@/components/fleet/cluster-name';
import { awaitedKeys, subjectOf } from '@/components/fleet/key-coverage';
import { useFields } from '@/components/fleet/use-fields';
import { Button } from '@/components/ui/button';
import { countOf, formatCount } from '@/components/ui/format';
import { Notice, NoticeDetails, ProgressNotice } from '@/components/ui/notice';
import { PathText } from '@/components/ui/path-text';
import { type Coverage, isAwaited, type KeyCoverage } from '@/lib/api/coverage';

/** Lets a notice offer another path in the place of one that no object has. */
export interface PathRepair {
  kind: string;
  replace: (path: string, by: string) => void;
}

interface Props {
  coverage: Coverage;
  repair?: PathRepair | undefined;
}

const AND = new Intl.ListFormat('en-GB');
const MOST_NAMED_CLUSTERS = 2;

/** Says which values of field paths, joins and usage are on their way, missing or old. */
export function KeyNotices({ coverage, repair }: Props): ReactNode {
  const settled = coverage.keys?.filter((key) => !isAwaited(key)) ?? [];
  const absent = settled.filter(({ reason }) => reason === 'FieldNotFound');
  const gaps = settled.filter((key) => !absent.includes(key));
  return (
    <>
      <Reading coverage={coverage} />
      {absent.map((key) => (
        <NotFound key={key.key} absent={key} repair={repair} />
      ))}
      {gaps.length > 0 && <Gaps gaps={gaps} />}
    </>
  );
}

function Reading({ coverage }: Props) {
  const awaited = awaitedKeys(coverage);
  if (awaited.length === 0) return null;
  const counted = awaited.filter(({ total }) => total);
  const slowest = counted.toSorted((one, other) => (one.done ?? 0) - (other.done ?? 0))[0];
  const { done = 0, total = 0 } = slowest ?? {};
  const share = `${formatCount(done)} of ${countOf(total, 'object')}`;
  const isPartial = awaited.some(({ decisive }) => decisive);
  return (
    <div className="animate-late">
      <ProgressNotice label="Objects read" done={done} total={total} share={share}>
        Reading {AND.format(new Set(awaited.map(subjectOf)))}
        <span aria-live="off">{total > 0 && `: ${share}`}.</span>{' '}
        {isPartial && <span className="text-muted">The answer is incomplete until then.</span>}
      </ProgressNotice>
    </div>
  );
}

function NotFound({ absent, repair }: { absent: KeyCoverage } & Pick<Props, 'repair'>) {
  const { key: path, message } = absent;
  const [nearest] = useFields(repair?.kind ?? '', repair ? path : null).items;
  const isInSchema = nearest?.path === path;
  const action = repair && nearest && !isInSchema && (
    <Button className="max-w-[50%]" onClick={() => repair.replace(path, nearest.path)}>
      Use <PathText path={nearest.path} />
    </Button>
  );
  return (
    <Notice icon={SearchX} edge="top" action={action}>
      {message}{' '}
      {isInSchema && (
        <span className="text-muted">The kind has this field, but it is not set.</span>
      )}
    </Notice>
  );
}

function whereOf({ clusters }: KeyCoverage): string {
  return clusters.length > MOST_NAMED_CLUSTERS
    ? countOf(clusters.length, 'cluster')
    : AND.format(clusters);
}

/** A gap in a value that is only shown leaves the rows whole, and so is no warning. */
function Gaps({ gaps }: { gaps: KeyCoverage[] }) {
  const serious = gaps.find(({ decisive }) => decisive);
  const first = serious ?? gaps[0]!;
  const details = (
    <NoticeDetails label="Missing values">
      <ul tabIndex={0} aria-label="Causes" className="divide-y overflow-auto">
        {gaps.map((gap, index) => (
          <li key={index} className="px-3 py-2">
            <p className="wrap-anywhere">In these clusters, {gap.message}.</p>
            <p className="mt-1 flex flex-wrap gap-x-4 text-xs text-muted">
              {gap.clusters.map((name) => (
                <ClusterName key={name} name={name} />
              ))}
            </p>
          </li>
        ))}
      </ul>
    </NoticeDetails>
  );
  return (
    <Notice
      icon={serious ? TriangleAlert : Info}
      tone={serious ? 'warn' : 'plain'}
      edge="top"
      action={details}
    >
      <p className="line-clamp-2 sm:line-clamp-1">
        {serious && <strong className="font-semibold">This view is incomplete. </strong>}
        <span className={serious ? '' : 'text-muted'}>
          In {whereOf(first)}, {first.message}.{' '}
          {gaps.length > 1 && `Details has ${countOf(gaps.length - 1, 'more cause')}.`}
        </span>
      </p>
    </Notice>
  );
}
