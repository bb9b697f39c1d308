import clsx from 'clsx';
import {
  CircleCheck,
  CircleX,
  Clock3,
  History,
  type LucideIcon,
  TriangleAlert,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { formatCount } from '@/components/ui/format';
import { type Instance, type Standing, STANDINGS } from './instances';

const LOOKS: Record<Standing, { icon: LucideIcon; text: string; label: string }> = {
  failing: { icon: CircleX, text: 'text-bad', label: 'Failing' },
  warning: { icon: TriangleAlert, text: 'text-warn', label: 'Warning' },
  lapsed: { icon: History, text: 'text-warn', label: 'Not live' },
  starting: { icon: Clock3, text: 'text-muted', label: 'Starting' },
  running: { icon: CircleCheck, text: 'text-good', label: 'Running' },
};

export function StandingBadge({ standing }: { standing: Standing }): ReactNode {
  const { icon: Icon, text, label } = LOOKS[standing];
  return (
    <span className={clsx('flex shrink-0 items-center gap-1.5 font-medium', text)}>
      <Icon />
      {label}
    </span>
  );
}

interface Props {
  instances: Instance[];
  chosen: Standing | null;
  onChoose: (standing: Standing | null) => void;
}

export function StandingFilter({ instances, chosen, onChoose }: Props): ReactNode {
  return (
    <div role="group" aria-label="Show by state" className="flex flex-wrap gap-1">
      <Button variant="ghost" aria-pressed={chosen === null} onClick={() => onChoose(null)}>
        All <span className="font-normal tabular-nums">{formatCount(instances.length)}</span>
      </Button>
      {STANDINGS.map((standing) => {
        const { text, label } = LOOKS[standing];
        const count = instances.filter((instance) => instance.standing === standing).length;
        const standsOut = count > 0 && standing !== 'running' && standing !== chosen;
        return (
          <Button
            key={standing}
            variant="ghost"
            aria-pressed={standing === chosen}
            onClick={() => onChoose(standing === chosen ? null : standing)}
          >
            {label}{' '}
            <span className={clsx('tabular-nums', standsOut ? text : 'font-normal')}>
              {formatCount(count)}
            </span>
          </Button>
        );
      })}
    </div>
  );
}
