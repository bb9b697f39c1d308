import { Columns3 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useCompletions } from '@/components/fleet/use-completions';
import { useScope } from '@/components/fleet/use-scope';
import { Button } from '@/components/ui/button';
import { includesText } from '@/components/ui/format';
import { Checklist, type Choice } from '@/components/ui/inputs/checklist';
import { Popover } from '@/components/ui/popover';
import { type Column, LABEL_COLUMN_PREFIX } from '@/lib/api/window';
import { labelKeyProblem } from '@/lib/kube/selectors/label-selector';
import { type ColumnChoice, labelKeysOf } from './use-column-choice';

interface Props {
  kind: string;
  available: Column[];
  shown: Column[];
  choice: ColumnChoice;
}

export function ColumnChooser(props: Props): ReactNode {
  const trigger = (
    <Button variant="ghost" title="Choose columns">
      <Columns3 />
      <span className="@max-2xl:sr-only">Columns</span>
    </Button>
  );
  return (
    <Popover label="Columns" trigger={trigger} align="end" className="w-80">
      <ColumnChoices {...props} />
    </Popover>
  );
}

function ColumnChoices({ kind, available, shown, choice }: Props) {
  const [scope] = useScope();
  const [search, setSearch] = useState('');
  const typed = search.trim();
  const checked = choice.ids ?? shown.map(({ id }) => id);
  const found = useCompletions({ kind, key: 'label', prefix: typed.split('=')[0] ?? '', ...scope });
  const keys = new Set([...found.map(({ value }) => value), ...labelKeysOf(checked)]);
  if (typed && !labelKeyProblem(typed)) keys.add(typed);

  const choices: Choice[] = [
    ...available
      .filter(({ id, title }) => !id.startsWith(LABEL_COLUMN_PREFIX) && includesText(title, typed))
      .map(({ id, title }) => ({ value: id, label: title })),
    ...[...keys]
      .filter((key) => includesText(key, typed))
      .map((key) => ({ value: LABEL_COLUMN_PREFIX + key, label: key, detail: 'Label' })),
  ];
  return (
    <Checklist
      label="Find a column or label"
      search={search}
      onSearch={setSearch}
      choices={choices}
      checked={checked}
      onChange={choice.choose}
      reset={{ label: 'Reset columns and widths', run: choice.reset }}
    />
  );
}
