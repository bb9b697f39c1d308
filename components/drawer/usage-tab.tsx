import type { ReactNode } from 'react';
import { LiveUsage } from '@/components/charts/live-usage';
import { PrometheusCharts } from '@/components/charts/prometheus-charts';
import type { ObjectRequest } from '@/lib/api/parameters';
import { MEASURED_KINDS } from '@/lib/api/values/charts';

/** Nothing is polled unless this is shown. `target.kind` must be the kind's id. */
export default function UsageTab({ target }: { target: ObjectRequest }): ReactNode {
  return (
    <>
      {MEASURED_KINDS.includes(target.kind) && <LiveUsage target={target} />}
      <PrometheusCharts target={target} />
    </>
  );
}
