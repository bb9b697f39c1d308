import { Group } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useHotkeys } from '@/components/hooks/use-hotkeys';
import { useOfferCommands } from '@/components/palette/page-commands';
import { joinedLabelsOf, namedColumnsOf, type TableKind } from '@/components/query/keys';
import { useLabelChoices, usePathChoices } from '@/components/query/use-key-choices';
import { Button } from '@/components/ui/button';
import { includesText } from '@/components/ui/format';
import { Checklist, type Choice } from '@/components/ui/inputs/checklist';
import { Popover } from '@/components/ui/popover';
import { LIMITS } from '@/lib/api/limits';
import { type Column, LABEL_COLUMN_PREFIX } from '@/lib/api/window';
import { PODS_AND_WORKLOADS } from '@/lib/kube/workloads';

interface Props {
  kind: TableKind;
  available: Column[];
  by: string[];
  onChange: (by: string[]) => void;
}

/** The keys that people group by most, in that order. */
const USUAL = ['cluster', 'namespace', 'health', 'status', 'workload', 'image', 'node', 'zone'];

/** A workload's Images cell is all of its images as one text, which `image` does better. */
const UNSUITED = ['images', 'ip'];

function keysOf({ id: kind }: TableKind, available: Column[]): Pick<Column, 'id' | 'title'>[] {
  const others = [
    ...(kind === 'pods' ? [{ id: 'workload', title: 'Workload' }] : []),
    ...(PODS_AND_WORKLOADS.includes(kind) ? [{ id: 'image', title: 'Image' }] : []),
    { id: 'reason', title: 'Reason' },
    { id: 'owner', title: 'Owner' },
  ];
  const columns = namedColumnsOf(kind, available).filter(
    ({ id, type, unit }) =>
      type !== 'time' && type !== 'duration' && !unit && !UNSUITED.includes(id),
  );
  const all = [...new Map([...columns, ...others].map((one) => [one.id, one])).values()];
  const rankOf = (id: string) => USUAL.indexOf(id) + 1 || USUAL.length + (id === 'name' ? 2 : 1);
  return all.sort((one, other) => rankOf(one.id) - rankOf(other.id));
}

export function GroupChooser(props: Props): ReactNode {
  const [open, setOpen] = useState(false);
  const show = () => setOpen(true);
  useHotkeys({ group: show });
  useOfferCommands([
    { id: 'group', title: 'Group the table', icon: Group, shortcut: 'b', run: show },
  ]);
  const trigger = (
    <Button variant="ghost" title="Group the table (b)">
      <Group className={props.by.length > 0 ? 'text-accent' : ''} />
      <span className="@max-4xl:sr-only">Group</span>
    </Button>
  );
  return (
    <Popover
      label="Group"
      trigger={trigger}
      align="end"
      state={{ open, onOpenChange: setOpen }}
      className="w-[26rem]"
    >
      <GroupChoices {...props} />
    </Popover>
  );
}

function GroupChoices({ kind, available, by, onChange }: Props) {
  const [search, setSearch] = useState('');
  const typed = search.trim();
  const wanted = { kind: kind.id, typed, checked: by };
  const choices: Choice[] = [
    ...keysOf(kind, available)
      .filter(({ id, title }) => includesText(title, typed) || includesText(id, typed))
      .map(({ id, title }) => ({ value: id, label: title })),
    ...useLabelChoices([LABEL_COLUMN_PREFIX, ...joinedLabelsOf(kind), 'cluster-label:'], wanted),
    ...usePathChoices(wanted),
  ];
  return (
    <Checklist
      label="Group by a column, label or field"
      search={search}
      onSearch={setSearch}
      choices={choices}
      checked={by}
      most={LIMITS.groupKeys}
      note={`Choose up to ${LIMITS.groupKeys} keys. Type a dot for any field of the objects.`}
      onChange={(keys) => {
        if (keys.length > by.length) setSearch('');
        onChange(keys);
      }}
      reset={{ label: 'Do not group', run: () => onChange([]) }}
    />
  );
}
