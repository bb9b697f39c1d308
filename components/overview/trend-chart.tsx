import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { changesHref, rangeOf } from '@/components/changes/links';
import { useScope } from '@/components/fleet/use-scope';
import { Card } from '@/components/ui/card';
import { formatCount } from '@/components/ui/format';
import { TimeBars } from '@/components/ui/time-bars';
import type { TrendPoint } from '@/lib/api/features/overview';

const MINUTE_MS = 60_000;

/** The range starts this much earlier, because the change that broke a pod precedes the failure. */
const LEAD_MS = 2 * MINUTE_MS;

export function TrendChart({ trend }: { trend: TrendPoint[] }): ReactNode {
  const router = useRouter();
  const [scope] = useScope();
  const bars = trend.map(({ broken, atLeast }) => ({
    text: `${atLeast ? 'at least ' : ''}${formatCount(broken)} broken`,
    parts: [{ value: broken, className: atLeast ? 'bg-bad-fill/35' : 'bg-bad-fill' }],
    isHatched: atLeast,
  }));
  return (
    <Card title="Broken pods, last hour">
      <div className="px-3 pt-3 pb-2">
        <TimeBars
          label="Broken pods by minute. Pick a time to see its changes"
          from={Date.parse(trend[0]?.at ?? '')}
          stepMs={MINUTE_MS}
          bars={bars}
          onPick={(from, to) => router.push(changesHref(scope, rangeOf(from - LEAD_MS, to)))}
        />
        {trend.some(({ atLeast }) => atLeast) && (
          <p className="pt-1 text-xs text-muted">Faded bars: some clusters were not watched</p>
        )}
      </div>
    </Card>
  );
}
