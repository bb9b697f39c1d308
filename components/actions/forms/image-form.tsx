import { type ReactNode, useState } from 'react';
import { groupByKey } from '@/lib/kube/group-by';
import { containerImages } from '@/lib/kube/workloads';
import { ChoiceForm, NoChoices } from './choice-form';
import type { FormProps } from './parameter-forms';
import { useObjects } from './use-objects';

export function ImageForm(props: FormProps): ReactNode {
  const { flow, targets } = props;
  const { objects, error } = useObjects(targets);
  const [chosen, setChosen] = useState<string>();
  const [typed, setTyped] = useState<string>();
  const all = objects?.flatMap((object) => containerImages(object, targets[0]!.kind)) ?? [];
  const container = chosen ?? all[0]?.name;
  if (!container) return <NoChoices problem={objects ? 'It has no containers.' : error?.message} />;

  const image = typed ?? all.find(({ name }) => name === container)!.image;
  const choices = [...groupByKey(all, ({ name }) => name)].map(([value, own]) => {
    const images = [...new Set(own.map((one) => one.image))].join(', ');
    return { value, detail: own[0]!.list === 'initContainers' ? `${images} (init)` : images };
  });
  return (
    <ChoiceForm
      {...props}
      legend="Container"
      choices={choices}
      chosen={container}
      onChoose={(name) => {
        setChosen(name);
        setTyped(undefined);
      }}
      onSubmit={() => flow.check({ type: 'set-image', container, image: image.trim() })}
    >
      <label className="flex items-center gap-3 font-medium">
        Image
        <input
          autoFocus
          required
          autoComplete="off"
          spellCheck={false}
          value={image}
          onChange={({ target }) => setTyped(target.value)}
          className="field flex-1 font-mono text-xs font-normal"
        />
      </label>
    </ChoiceForm>
  );
}
