import { DatabaseZap } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { countOf, formatBytes, formatCount, formatRate } from '@/components/ui/format';
import { Meter } from '@/components/ui/meter';
import { Notice } from '@/components/ui/notice';
import type { CacheReport } from '@/lib/api/features/cache';
import { sumOf } from './totals';

/** From this share of the budget on, eviction is near. */
const TIGHT_SHARE = 0.9;

interface Props {
  report: CacheReport;
  onShowEvicted: (kinds: string[]) => void;
}

/** Shows the memory of the whole process. The filter and the scope do not apply. */
export function MemorySummary({ report, onShowEvicted }: Props): ReactNode {
  const { residentBytes, budgetBytes, items } = report;
  const resident = formatBytes(residentBytes);
  const budget = formatBytes(budgetBytes);
  const evicted = items.filter(({ state }) => state === 'uncached');
  const showEvicted = () => onShowEvicted([...new Set(evicted.map(({ kind }) => kind))]);
  return (
    <>
      <dl className="flex shrink-0 flex-wrap gap-x-10 gap-y-2 border-b px-4 py-3">
        <Figure title="Resident memory">
          <div className="flex flex-wrap items-center gap-x-4 gap-y-1">
            <span>
              {resident}{' '}
              <span className="text-sm font-normal text-muted">of a budget of {budget}</span>
            </span>
            <Meter
              role="meter"
              label="Resident memory"
              value={residentBytes}
              max={budgetBytes}
              text={`${resident} of ${budget}`}
              tone={residentBytes > budgetBytes * TIGHT_SHARE ? 'warn' : 'accent'}
              className="w-40"
            />
          </div>
        </Figure>
        <Figure title="In caches">{formatBytes(sumOf(items, 'bytes'))}</Figure>
        <Figure title="Objects">{formatCount(sumOf(items, 'objects'))}</Figure>
        <Figure title="Changes per second">{formatRate(sumOf(items, 'changesPerSecond'))}</Figure>
      </dl>
      {evicted.length > 0 && (
        <Notice icon={DatabaseZap} tone="warn" action={<Button onClick={showEvicted}>Show</Button>}>
          <strong className="font-semibold">
            {countOf(evicted.length, 'cache')} evicted to stay within the budget.
          </strong>{' '}
          An evicted cache is restored when there is room. Retry restores a cluster’s caches now.
        </Notice>
      )}
    </>
  );
}

function Figure({ title, children }: { title: string; children: ReactNode }) {
  return (
    <div>
      <dt className="text-xs text-muted">{title}</dt>
      <dd className="text-base font-semibold tabular-nums">{children}</dd>
    </div>
  );
}
