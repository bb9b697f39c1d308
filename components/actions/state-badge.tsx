import clsx from 'clsx';
import {
  CircleCheck,
  CircleDashed,
  CircleDot,
  CircleHelp,
  CircleMinus,
  CircleX,
  Equal,
  GitMerge,
  LogOut,
  type LucideIcon,
} from 'lucide-react';
import type { ReactNode } from 'react';
import type { Line } from './lines';

export const STATE_LOOKS: Record<Line['state'], [title: string, icon: LucideIcon, colour: string]> =
  {
    chosen: ['Chosen', CircleDashed, 'text-muted'],
    done: ['Done', CircleCheck, 'text-good'],
    ready: ['Ready', CircleDot, 'text-accent'],
    waiting: ['Waiting', CircleDashed, 'text-muted'],
    draining: ['Draining', LogOut, 'text-accent'],
    unchanged: ['No change', Equal, 'text-muted'],
    conflict: ['Conflict', GitMerge, 'text-warn'],
    failed: ['Failed', CircleX, 'text-bad'],
    unknown: ['Outcome unknown', CircleHelp, 'text-warn'],
    skipped: ['Not tried', CircleMinus, 'text-muted'],
  };

interface Props {
  state: Line['state'];
  /** The object halted its wave, which outweighs that the write succeeded. */
  isUnhealthy?: boolean;
}

export function StateBadge({ state, isUnhealthy }: Props): ReactNode {
  const [title, Icon, colour] = isUnhealthy
    ? [state === 'done' ? 'Written, not healthy' : 'Not healthy', CircleX, 'text-bad']
    : STATE_LOOKS[state];
  return (
    <span
      className={clsx('flex shrink-0 items-center gap-1.5 font-medium whitespace-nowrap', colour)}
    >
      <Icon />
      {title}
    </span>
  );
}
