import { CircleHelp, Workflow } from 'lucide-react';
import type { ReactNode } from 'react';
import { IconButton } from '@/components/ui/button';
import { Popover } from '@/components/ui/popover';
import { StateMessage } from '@/components/ui/state-message';
import type { ControllerList } from '@/lib/api/features/controllers';

type Props = Pick<ControllerList, 'definitions'>;

function DefinitionList({ definitions }: Props) {
  return (
    <dl className="divide-y text-left">
      {definitions.map(({ name, description }) => (
        <div key={name} className="px-3 py-2">
          <dt className="font-medium text-ink">{name}</dt>
          <dd className="text-muted">{description}</dd>
        </div>
      ))}
    </dl>
  );
}

export function NoControllers({ definitions }: Props): ReactNode {
  return (
    <StateMessage icon={Workflow} title="No controller is running">
      A controller starts by itself for each CRD that it wants.
      <div className="mt-4 rounded-lg border">
        <DefinitionList definitions={definitions} />
      </div>
    </StateMessage>
  );
}

export function DefinitionsHelp({ definitions }: Props): ReactNode {
  const label = 'What starts a controller';
  const trigger = <IconButton icon={CircleHelp} label={label} />;
  return (
    <Popover label={label} trigger={trigger} align="end" className="w-96">
      <DefinitionList definitions={definitions} />
    </Popover>
  );
}
