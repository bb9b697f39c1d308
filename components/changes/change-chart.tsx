import clsx from 'clsx';
import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { formatCount } from '@/components/ui/format';
import { type TimeBar, TimeBars } from '@/components/ui/time-bars';
import type { ChangeList, ChangeType } from '@/lib/api/features/changes';
import { rangeOf } from './links';
import { CHANGE_LOOKS, TYPES_IN_ORDER } from './looks';
import type { ChangesView, ChangeView } from './use-changes-view';

interface Props {
  list: ChangeList;
  view: ChangesView;
  change: ChangeView;
}

/** The histogram of changes, with a legend that filters by type. */
export function ChangeChart({ list: { histogram, gaps }, view, change }: Props): ReactNode {
  const { stepMs } = histogram;
  const from = Date.parse(histogram.from);
  const shown = TYPES_IN_ORDER.filter((type) => view.type.length === 0 || view.type.includes(type));
  const bars = histogram.bars.map((counts, index): TimeBar => {
    const start = from + index * stepMs;
    const missed = gaps.filter(
      (gap) => Date.parse(gap.from) < start + stepMs && (!gap.to || Date.parse(gap.to) > start),
    );
    // A kind that is cached only on request would otherwise fade every bar.
    const isHatched = missed.some(({ kinds }) => !kinds);
    const words = shown.flatMap((type) =>
      counts[type] ? [`${formatCount(counts[type])} ${type}`] : [],
    );
    return {
      isHatched,
      text: `${words.join(', ') || 'nothing'}${missed.length > 0 ? `, not all ${isHatched ? '' : 'kinds '}recorded` : ''}`,
      parts: shown.map((type) => ({
        value: counts[type] ?? 0,
        className: CHANGE_LOOKS[type].fill,
      })),
    };
  });

  function toggle(type: ChangeType) {
    const others = view.type.filter((one) => one !== type);
    change({ type: others.length < view.type.length ? others : [...others, type] });
  }

  return (
    <div className="shrink-0 border-b px-4 pt-2 pb-1.5">
      <div className="mb-2 -ml-2 flex flex-wrap items-center">
        {TYPES_IN_ORDER.map((type) => (
          <Button
            key={type}
            variant="ghost"
            aria-pressed={view.type.includes(type)}
            onClick={() => toggle(type)}
          >
            <span className={clsx('size-2 rounded-xs', CHANGE_LOOKS[type].fill)} />
            {CHANGE_LOOKS[type].title}{' '}
            <span className="font-normal tabular-nums">
              {formatCount(histogram.bars.reduce((sum, counts) => sum + (counts[type] ?? 0), 0))}
            </span>
          </Button>
        ))}
        {!view.kind && !view.name && (
          <label className="ml-auto flex items-center gap-2 pl-2 text-muted">
            <input
              type="checkbox"
              checked={view.owned}
              onChange={({ target }) => change({ owned: target.checked })}
              className="accent-accent focus-visible:outline-offset-1"
            />
            Pods and other owned objects
          </label>
        )}
      </div>
      <TimeBars
        label="Changes over time. Pick a range"
        from={from}
        stepMs={stepMs}
        bars={bars}
        onPick={(start, end) => change(rangeOf(start, end))}
      />
    </div>
  );
}
