import { type ComponentProps, type ReactNode, useState } from 'react';
import { Button } from '@/components/ui/button';
import { ModalFooter } from '@/components/ui/modal';
import type { Action, ActionTarget } from '@/lib/api/features/actions';
import { labelKeyProblem, labelValueProblem } from '@/lib/kube/selectors/label-selector';
import { TargetList } from '@/components/actions/target-list';
import type { ActionFlow } from '@/components/actions/use-action-flow';

export interface FormProps {
  flow: ActionFlow;
  targets: ActionTarget[];
  onClose: () => void;
}

export function ScaleForm(props: FormProps): ReactNode {
  function actionOf(text: string): Action {
    if (!/^\d{1,9}$/.test(text.trim()))
      throw new Error('Replicas must be a whole number, 0 or more.');
    return { type: 'scale', replicas: Number(text) };
  }
  return (
    <OneFieldForm
      {...props}
      label="Replicas"
      input={{ inputMode: 'numeric', className: 'field w-24' }}
      actionOf={actionOf}
    />
  );
}

export function LabelForm(props: FormProps): ReactNode {
  return (
    <OneFieldForm
      {...props}
      label="Labels"
      input={{ placeholder: 'tier=gold sets a label, tier- removes it', className: 'field flex-1' }}
      actionOf={(text) => ({ type: 'label', labels: parseLabelWords(text) })}
    />
  );
}

interface Props extends FormProps {
  label: string;
  input: ComponentProps<'input'>;
  /** Throws an error that tells the user what is wrong with the text. */
  actionOf: (text: string) => Action;
}

function OneFieldForm({ flow, label, input, actionOf, onClose }: Props): ReactNode {
  const [text, setText] = useState('');
  const [inputError, setInputError] = useState<Error>();
  const { lines } = flow;
  if (lines.some(({ state }) => state !== 'chosen')) return null;

  function submit() {
    try {
      flow.check(actionOf(text));
      setInputError(undefined);
    } catch (error) {
      setInputError(error as Error);
    }
  }
  return (
    <form
      className="flex min-h-0 flex-col"
      onSubmit={(event) => {
        event.preventDefault();
        submit();
      }}
    >
      <label className="flex shrink-0 items-center gap-3 border-b px-4 py-3 font-medium">
        {label}
        <input
          autoFocus
          autoComplete="off"
          spellCheck={false}
          value={text}
          onChange={({ target }) => setText(target.value)}
          {...input}
        />
      </label>
      <TargetList flow={flow} />
      <SetupFooter flow={flow} inputError={inputError} onClose={onClose} />
    </form>
  );
}

export function SetupFooter({
  flow,
  inputError,
  onClose,
}: Omit<FormProps, 'targets'> & { inputError?: Error | null }): ReactNode {
  return (
    <ModalFooter error={inputError ?? flow.error}>
      <Button onClick={onClose}>Cancel</Button>
      <Button type="submit" variant="primary" disabled={flow.phase === 'checking'}>
        Dry run
      </Button>
    </ModalFooter>
  );
}

/** Parses labels as `kubectl label` does: `tier=gold` sets one and `tier-` removes it. */
function parseLabelWords(text: string): Record<string, string | null> {
  const words = text.split(/[\s,]+/).filter(Boolean);
  if (words.length === 0) throw new Error('Name a label, as in tier=gold.');
  return Object.fromEntries(
    words.map((word) => {
      const [, key, value] = /^([^=]*)(?:=(.*)|-)$/.exec(word) ?? [];
      if (key === undefined)
        throw new Error(`Write ${word}=VALUE to set it, or ${word}- to remove it.`);
      const problem = labelKeyProblem(key) ?? labelValueProblem(value ?? '');
      if (problem) throw new Error(`${problem}.`);
      return [key, value ?? null];
    }),
  );
}
