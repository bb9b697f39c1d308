import { Columns3 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useCompletions } from '@/components/fleet/use-completions';
import { useScope } from '@/components/fleet/use-scope';
import { Button } from '@/components/ui/button';
import { includesText } from '@/components/ui/format';
import { Checklist } from '@/components/ui/inputs/checklist';
import { Popover } from '@/components/ui/popover';
import { labelKeyProblem } from '@/lib/kube/selectors/label-selector';

interface Props {
  checked: string[];
  onChange: (keys: string[]) => void;
}

/** Chooses labels to show as columns, such as the one that names an owning team. */
export function LabelChooser(props: Props): ReactNode {
  const trigger = (
    <Button variant="ghost" title="Show labels as columns">
      <Columns3 />
      Labels
    </Button>
  );
  return (
    <Popover label="Label columns" trigger={trigger} align="end" className="w-80">
      <LabelChoices {...props} />
    </Popover>
  );
}

function LabelChoices({ checked, onChange }: Props) {
  const [scope] = useScope();
  const [search, setSearch] = useState('');
  const typed = search.trim();
  const common = useCompletions({
    kind: 'pods',
    key: 'label',
    prefix: typed.split('=')[0] ?? '',
    ...scope,
  });
  const keys = new Set([...common.map(({ value }) => value), ...checked]);
  if (typed && !labelKeyProblem(typed)) keys.add(typed);
  return (
    <Checklist
      label="Find or type a label"
      search={search}
      onSearch={setSearch}
      choices={[...keys]
        .filter((key) => includesText(key, typed))
        .map((key) => ({ value: key, label: key }))}
      checked={checked}
      onChange={onChange}
      reset={{ label: 'No label columns', run: () => onChange([]) }}
    />
  );
}
