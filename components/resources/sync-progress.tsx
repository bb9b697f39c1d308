import type { ReactNode } from 'react';
import { CauseList } from '@/components/fleet/cause-list';
import { linesOfObjects } from '@/components/fleet/key-coverage';
import { countOf, formatCount } from '@/components/ui/format';
import { NoticeDetails, ProgressNotice } from '@/components/ui/notice';
import { isCurrent } from '@/lib/api/coverage';
import type { RowWindow } from '@/lib/api/window';
import type { ResourceView } from './use-resource-view';
import { useSteadyRows } from './use-steady-rows';

interface Props {
  request: ResourceView['request'];
  window: RowWindow;
  paused: boolean;
}

/** Shows the progress of the initial lists. Failing clusters are not counted. */
export function SyncProgress({ request, window, paused }: Props): ReactNode {
  const { kind, cluster, namespace, q } = request;
  const { clusters } = window.coverage;
  const syncing = linesOfObjects(window.coverage).filter(({ state }) => state === 'syncing');
  // Lists return every object. With a filtered total, the count would drop as each cluster
  // finished.
  const needsWhole = syncing.length > 0 && (q !== '' || namespace.length > 0);
  const whole = useSteadyRows(needsWhole ? { kind, cluster, limit: 0 } : null, paused).window;
  if (syncing.length === 0) return null;

  const arrived = clusters.filter(
    (line) => isCurrent(line.state) || (line.state === 'syncing' && !syncing.includes(line)),
  ).length;
  const expected = arrived + syncing.length;
  const share = `${formatCount(arrived)} of ${countOf(expected, 'cluster')} done`;
  const counted = needsWhole ? whole : window;
  const details = (
    <NoticeDetails
      label="Clusters that are syncing"
      text={`Waiting for ${formatCount(syncing.length)}`}
    >
      <CauseList clusters={syncing} />
    </NoticeDetails>
  );
  return (
    <ProgressNotice
      label="Clusters synced"
      done={arrived}
      total={expected}
      share={share}
      details={details}
    >
      <strong className="font-semibold">Syncing: {share}.</strong>{' '}
      <span aria-live="off" className="text-muted">
        {counted && `${countOf(listedSoFar(counted), 'object')} listed so far.`}
      </span>
    </ProgressNotice>
  );
}

/** A cluster's rows may appear before its list ends, and must not be counted twice. */
function listedSoFar({ coverage, facets }: RowWindow): number {
  const shown = new Map(Object.entries(facets.cluster));
  return coverage.clusters.reduce(
    (sum, { name, listed = 0 }) => sum + Math.max(listed, shown.get(name) ?? 0),
    0,
  );
}
