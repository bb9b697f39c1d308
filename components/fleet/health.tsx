import {
  CircleCheck,
  CircleDashed,
  CircleHelp,
  CirclePause,
  CircleX,
  Clock3,
  type LucideIcon,
} from 'lucide-react';
import type { ReactNode } from 'react';
import type { HealthStatus } from '@/lib/api/window';

export const HEALTH_LOOKS: Record<HealthStatus, { icon: LucideIcon; text: string; fill: string }> =
  {
    Degraded: { icon: CircleX, text: 'text-bad', fill: 'bg-bad-fill' },
    Missing: { icon: CircleDashed, text: 'text-bad', fill: 'bg-bad-fill/60' },
    Unknown: { icon: CircleHelp, text: 'text-muted', fill: 'bg-faint' },
    Progressing: { icon: Clock3, text: 'text-warn', fill: 'bg-warn-fill' },
    Suspended: { icon: CirclePause, text: 'text-muted', fill: 'bg-line-strong' },
    Healthy: { icon: CircleCheck, text: 'text-good', fill: 'bg-good-fill' },
  };

export function HealthIcon({ status }: { status: HealthStatus }): ReactNode {
  const { icon: Icon, text } = HEALTH_LOOKS[status];
  return <Icon className={text} />;
}

/** The label of a healthy object is grey, so that unhealthy ones stand out. */
export function HealthBadge({
  status,
  label,
}: {
  status: HealthStatus;
  label?: string;
}): ReactNode {
  return (
    <span className="flex shrink-0 items-center gap-1.5">
      <HealthIcon status={status} />
      <span className={status === 'Healthy' ? 'text-muted' : HEALTH_LOOKS[status].text}>
        {label ?? status}
      </span>
    </span>
  );
}
