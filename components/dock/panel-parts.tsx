import { useState, type ReactNode } from 'react';
import { useFleetValue } from '@/components/data/use-stream';
import { ClusterName } from '@/components/fleet/cluster-name';
import { Button } from '@/components/ui/button';
import { ConfirmationField } from '@/components/ui/inputs/confirmation-field';
import { Tag } from '@/components/ui/tag';
import type { Confirmation } from '@/lib/api/features/actions';
import type { PodTarget } from '@/lib/api/features/terminals';
import { ObjectLink } from './object-link';
import { useIsSimulated } from './use-is-simulated';

/** The bar at the top of a tab. It always says where the tab acts, since the page may show another cluster. */
export function PanelBar({
  target,
  children,
}: {
  target: PodTarget;
  children: ReactNode;
}): ReactNode {
  const isSimulated = useIsSimulated()(target.cluster);
  const isProtected = useFleetValue(({ items }) =>
    items.some((one) => one.name === target.cluster && one.protected),
  );
  return (
    <div className="flex min-h-10 shrink-0 flex-wrap items-center gap-x-2 gap-y-1 border-b py-1 pr-2 pl-4">
      <ClusterName name={target.cluster} className="max-w-56 font-medium" />
      {isProtected && <Tag>protected</Tag>}
      {isSimulated && <Tag>simulated</Tag>}
      <ObjectLink target={target} />
      {children}
    </div>
  );
}

interface ContainerChoiceProps {
  container: string;
  containers: string[];
  onChoose: (container: string) => void;
}

export function ContainerChoice({
  container,
  containers,
  onChoose,
}: ContainerChoiceProps): ReactNode {
  if (containers.length < 2) return <Tag>{container}</Tag>;
  return (
    <select
      aria-label="Container"
      value={container}
      onChange={({ target }) => onChoose(target.value)}
      className="field max-w-48"
    >
      {containers.map((name) => (
        <option key={name}>{name}</option>
      ))}
    </select>
  );
}

interface ConfirmFormProps {
  confirmation: Confirmation;
  /** The button's text. */
  verb: string;
  onConfirm: (phrase: string) => void;
}

/** Asks for the phrase that a write to these clusters needs. */
export function ConfirmForm({ confirmation, verb, onConfirm }: ConfirmFormProps): ReactNode {
  const [typed, setTyped] = useState('');
  return (
    <form
      className="-mt-px shrink-0 border-b bg-panel"
      onSubmit={(event) => {
        event.preventDefault();
        onConfirm(confirmation.phrase);
      }}
    >
      <ConfirmationField confirmation={confirmation} typed={typed} onType={setTyped} />
      <Button
        type="submit"
        variant="primary"
        disabled={typed.trim() !== confirmation.phrase}
        className="mb-2.5 ml-9.5"
      >
        {verb}
      </Button>
    </form>
  );
}
