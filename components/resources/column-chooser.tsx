import { Columns3 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { joinedLabelsOf, namedColumnsOf, type TableKind } from '@/components/query/keys';
import { useLabelChoices, usePathChoices } from '@/components/query/use-key-choices';
import { Button } from '@/components/ui/button';
import { includesText } from '@/components/ui/format';
import { Checklist, type Choice } from '@/components/ui/inputs/checklist';
import { Popover } from '@/components/ui/popover';
import { DEFAULT_COLUMNS } from '@/components/views/use-saved-views';
import { type Column, LABEL_COLUMN_PREFIX } from '@/lib/api/window';
import type { ColumnChoice } from './use-column-choice';

interface Props {
  kind: TableKind;
  available: Column[];
  shown: Column[];
  choice: ColumnChoice;
}

export function ColumnChooser({
  isDisabled,
  ...props
}: Props & { isDisabled: boolean }): ReactNode {
  const trigger = (
    <Button variant="ghost" title="Choose columns" disabled={isDisabled}>
      <Columns3 />
      <span className="@max-4xl:sr-only">Columns</span>
    </Button>
  );
  return (
    <Popover label="Columns" trigger={trigger} align="end" className="w-[26rem]">
      <ColumnChoices {...props} />
    </Popover>
  );
}

function ColumnChoices({ kind, available, shown, choice }: Props) {
  const [search, setSearch] = useState('');
  const typed = search.trim();
  const named = choice.ids.filter((id) => id !== DEFAULT_COLUMNS);
  const checked = [...new Set([...shown.map(({ id }) => id), ...named])];
  const wanted = { kind: kind.id, typed, checked };
  const choices: Choice[] = [
    ...namedColumnsOf(kind.id, available)
      .filter(({ id, title }) => includesText(title, typed) || includesText(id, typed))
      .map(({ id, title }) => ({ value: id, label: title })),
    ...useLabelChoices([LABEL_COLUMN_PREFIX, ...joinedLabelsOf(kind)], wanted),
    ...usePathChoices(wanted),
  ];
  return (
    <Checklist
      label="Find a column, label or field"
      note="Type a dot for any field of the objects."
      search={search}
      onSearch={setSearch}
      choices={choices}
      checked={checked}
      onChange={choice.choose}
      reset={{ label: 'Reset columns and widths', run: choice.reset }}
    />
  );
}
