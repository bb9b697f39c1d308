import clsx from 'clsx';
import { ChartLine, CircleOff, LoaderCircle, Lock, OctagonAlert, Tags } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { formatClock } from '@/components/ui/format';
import { Segments } from '@/components/ui/inputs/segments';
import type { Charts } from '@/lib/api/features/charts';
import type { ObjectRequest } from '@/lib/api/parameters';
import { CHART_RANGE_NAMES, type ChartRange } from '@/lib/api/values/charts';
import { ROLLED_OUT_KINDS } from '@/lib/kube/workloads';
import { Remark } from './remark';
import { TimeChart } from './time-chart';
import { useChartRange, useCharts } from './use-charts';

const LACKS = {
  'no-data': { icon: ChartLine, title: 'No data' },
  'no-prometheus': { icon: CircleOff, title: 'No Prometheus' },
  'needs-cluster-label': { icon: Tags, title: 'A cluster label is needed' },
  forbidden: { icon: Lock, title: 'You may not see its charts' },
  failed: { icon: OctagonAlert, title: 'The charts cannot be shown' },
};

const RANGE_TITLES = Object.fromEntries(CHART_RANGE_NAMES.map((name) => [name, name])) as Record<
  ChartRange,
  string
>;

export function PrometheusCharts({ target }: { target: ObjectRequest }): ReactNode {
  const [range, setRange] = useChartRange();
  const { data, error, isPlaceholderData, refetch } = useCharts(target, range);
  // After an error the caller may have lost the permission, so the last answer goes.
  const answer = error ? undefined : data;
  const retry = (
    <div className="mt-2">
      <Button onClick={() => void refetch()}>Try again</Button>
    </div>
  );

  return (
    <section aria-label="Charts from Prometheus" className="px-4 py-3">
      <div className="flex items-center justify-between gap-2">
        <h3 className="text-xs font-medium text-faint">From Prometheus</h3>
        <Segments label="Range" titles={RANGE_TITLES} value={range} onChange={setRange} />
      </div>
      {error && (
        <Remark {...LACKS.failed}>
          {error.message}
          {retry}
        </Remark>
      )}
      {!error && !answer && <Remark icon={LoaderCircle} title="Loading the charts" />}
      {answer && answer.state !== 'charted' && (
        <Remark {...LACKS[answer.state]}>
          {answer.message}
          {answer.state === 'failed' && retry}
        </Remark>
      )}
      {answer?.state === 'charted' && (
        <div aria-busy={isPlaceholderData} className={clsx(isPlaceholderData && 'opacity-50')}>
          {answer.charts.map((chart) => (
            <TimeChart
              key={chart.measure}
              times={answer.times}
              chart={chart}
              rollouts={answer.rollouts}
            />
          ))}
          {ROLLED_OUT_KINDS.includes(target.kind) && <Rollouts answer={answer} />}
          {answer.source && (
            <p className="mt-3 text-xs wrap-anywhere text-faint">Read from {answer.source}.</p>
          )}
        </div>
      )}
    </section>
  );
}

function Rollouts({ answer: { rollouts, coverage } }: { answer: Charts }): ReactNode {
  const cause = coverage.clusters[0]?.message;
  return (
    <div className="mt-3">
      <h4 className="font-medium">Rollouts</h4>
      <ul aria-label="Rollouts" className="text-xs text-muted">
        {rollouts.toReversed().map(({ at, revision, images }) => (
          <li key={`${at} ${revision}`} className="mt-1 flex gap-2">
            <span className="shrink-0 text-ink tabular-nums">
              <span aria-hidden>▾ </span>
              {formatClock(at)}
            </span>{' '}
            <span className="wrap-anywhere">
              {revision === null ? 'Pod template changed' : `Revision ${revision}`}
              {images.length > 0 && `: ${images.join(', ')}`}
            </span>
          </li>
        ))}
      </ul>
      {!coverage.complete && (
        <p className="text-muted">Some may be missing{cause && `: ${cause}`}.</p>
      )}
      {coverage.complete && rollouts.length === 0 && (
        <p className="text-muted">No rollout is known in this range.</p>
      )}
    </div>
  );
}
