import { type ReactNode, useState } from 'react';
import { awaitedFinalizers } from '@/lib/kube/finalizers';
import { ChoiceForm, NoChoices } from './choice-form';
import type { FormProps } from './parameter-forms';
import { useObjects } from './use-objects';

export function FinalizerForm(props: FormProps): ReactNode {
  const { flow, targets } = props;
  const { objects, error } = useObjects(targets);
  const [chosen, setChosen] = useState<string>();
  const names = [...new Set(objects?.flatMap((one) => awaitedFinalizers(targets[0]!.kind, one)))];
  const finalizer = chosen ?? names[0];
  if (!finalizer) {
    return (
      <NoChoices problem={objects ? 'No finalizer is holding up a deletion.' : error?.message} />
    );
  }
  return (
    <ChoiceForm
      {...props}
      legend="Finalizer"
      choices={names.map((value) => ({ value }))}
      chosen={finalizer}
      onChoose={setChosen}
      onSubmit={() => flow.check({ type: 'remove-finalizer', finalizer })}
    />
  );
}
