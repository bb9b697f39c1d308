import { OctagonAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { TargetList } from '@/components/actions/target-list';
import { Loading, StateMessage } from '@/components/ui/state-message';
import { type FormProps, SetupFooter } from './parameter-forms';

export interface RadioChoice {
  value: string;
  detail?: ReactNode;
}

interface Props extends FormProps {
  legend: string;
  choices: RadioChoice[];
  chosen: string;
  onChoose: (value: string) => void;
  onSubmit: () => void;
  /** Further fields. */
  children?: ReactNode;
}

/** A form in which one of the things that the targets have is chosen, such as a container. */
export function ChoiceForm(props: Props): ReactNode {
  const { flow, legend, choices, chosen, onChoose, onSubmit, onClose, children } = props;
  if (flow.lines.some(({ state }) => state !== 'chosen')) return null;
  return (
    <form
      className="flex min-h-0 flex-col"
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
    >
      <div className="grid max-h-[40vh] shrink-0 gap-3 overflow-y-auto border-b px-4 py-3">
        <fieldset className="grid min-w-0 gap-1">
          <legend className="pb-1 font-medium">{legend}</legend>
          {choices.map(({ value, detail }) => (
            <label key={value} className="flex items-baseline gap-2 wrap-anywhere">
              <input
                type="radio"
                name={legend}
                autoFocus={!children && value === chosen}
                checked={value === chosen}
                onChange={() => onChoose(value)}
                className="translate-y-0.5 accent-accent focus-visible:outline-offset-1"
              />
              <span>
                <span className="mr-1">{value}</span>{' '}
                <span className="font-mono text-xs text-muted">{detail}</span>
              </span>
            </label>
          ))}
        </fieldset>
        {children}
      </div>
      <TargetList flow={flow} />
      <SetupFooter flow={flow} onClose={onClose} />
    </form>
  );
}

/** What a form shows until it has read its targets, or if it has nothing to offer. */
export function NoChoices({ problem }: { problem: string | undefined }): ReactNode {
  return (
    <div className="flex min-h-48 flex-1 flex-col">
      {problem ? (
        <StateMessage icon={OctagonAlert} title="There is nothing to choose from">
          {problem}
        </StateMessage>
      ) : (
        <Loading title="Loading" />
      )}
    </div>
  );
}
