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

export function StateBadge({ state }: { state: Line['state'] }): ReactNode {
  const [title, Icon, colour] = STATE_LOOKS[state];
  return (
    <span
      className={clsx('flex shrink-0 items-center gap-1.5 font-medium whitespace-nowrap', colour)}
    >
      <Icon />
      {title}
    </span>
  );
}
