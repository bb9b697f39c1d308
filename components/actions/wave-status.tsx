import clsx from 'clsx';
import {
  CircleCheck,
  CircleDashed,
  CircleMinus,
  CircleX,
  LoaderCircle,
  type LucideIcon,
} from 'lucide-react';
import type { ReactNode } from 'react';
import type { WaveProgress } from '@/lib/api/features/actions';
import type { ActionFlow } from './use-action-flow';

type WaveState = WaveProgress['state'] | 'queued' | 'skipped';

const LOOKS: Record<WaveState, [title: string, icon: LucideIcon, colour: string]> = {
  queued: ['Queued', CircleDashed, 'text-muted'],
  writing: ['Writing', LoaderCircle, 'text-accent *:animate-spin'],
  waiting: ['Waiting for health', LoaderCircle, 'text-accent *:animate-spin'],
  healthy: ['Healthy', CircleCheck, 'text-good'],
  written: ['Written', CircleCheck, 'text-muted'],
  halted: ['Halted', CircleX, 'text-bad'],
  skipped: ['Not tried', CircleMinus, 'text-muted'],
};

interface Props {
  waves: NonNullable<ActionFlow['waves']>;
  hasEnded: boolean;
}

export function WaveStatus({ waves, hasEnded }: Props): ReactNode {
  return (
    <ol
      aria-label="Waves"
      aria-live="polite"
      className="max-h-[30vh] shrink-0 divide-y divide-line-soft overflow-y-auto border-t"
    >
      {waves.map(({ clusters, progress }, index) => {
        const state = progress?.state ?? (hasEnded ? 'skipped' : 'queued');
        const isLost = hasEnded && (state === 'writing' || state === 'waiting');
        const [title, Icon, colour] = LOOKS[isLost ? 'halted' : state];
        return (
          <li key={index} className="flex flex-wrap items-start gap-x-3 px-4 py-1.5 wrap-anywhere">
            <span className="shrink-0 font-medium">Wave {index + 1}</span>
            <p className="min-w-0 flex-1 truncate" title={clusters.join('\n')}>
              {clusters.join(', ')}
            </p>
            <span className={clsx('flex shrink-0 items-center gap-1.5 font-medium', colour)}>
              <Icon />
              {title}
            </span>
            {progress && state !== 'writing' && (
              <p className="w-full text-muted">{progress.message}</p>
            )}
          </li>
        );
      })}
    </ol>
  );
}
