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
import { CountFilter } from '@/components/ui/inputs/count-filter';
import { type Instance, type InstanceStatus, INSTANCE_STATUSES } from './instances';

const LOOKS: Record<InstanceStatus, { icon: LucideIcon; text: string; label: string }> = {
  failing: { icon: CircleX, text: 'text-bad', label: 'Failing' },
  warning: { icon: TriangleAlert, text: 'text-warn', label: 'Warning' },
  lapsed: { icon: History, text: 'text-warn', label: 'Not live' },
  starting: { icon: Clock3, text: 'text-muted', label: 'Starting' },
  running: { icon: CircleCheck, text: 'text-good', label: 'Running' },
};

export function StatusBadge({ status }: { status: InstanceStatus }): ReactNode {
  const { icon: Icon, text, label } = LOOKS[status];
  return (
    <span className={clsx('flex shrink-0 items-center gap-1.5 font-medium', text)}>
      <Icon />
      {label}
    </span>
  );
}

interface Props {
  instances: Instance[] | undefined;
  chosen: InstanceStatus | null;
  onChoose: (status: InstanceStatus | null) => void;
}

export function StatusFilter({ instances, chosen, onChoose }: Props): ReactNode {
  const choices = INSTANCE_STATUSES.map((id) => {
    const { text, label } = LOOKS[id];
    const count = instances?.filter(({ status }) => status === id).length;
    return { id, title: label, count, tone: count && id !== 'running' ? text : undefined };
  });
  return (
    <CountFilter<InstanceStatus | null>
      label="Show by state"
      choices={[{ id: null, title: 'All', count: instances?.length }, ...choices]}
      value={chosen}
      onChange={(id) => onChoose(id === chosen ? null : id)}
    />
  );
}
