import { ArrowDownWideNarrow, ArrowLeftRight, Check, Sigma, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { namedColumnsOf } from '@/components/query/keys';
import { usePathChoices } from '@/components/query/use-key-choices';
import type { GroupLayout } from '@/components/resources/table-url';
import { Button, IconButton } from '@/components/ui/button';
import { includesText } from '@/components/ui/format';
import { Checklist } from '@/components/ui/inputs/checklist';
import { Segments } from '@/components/ui/inputs/segments';
import { Menu } from '@/components/ui/menu';
import { Popover } from '@/components/ui/popover';
import { LIMITS } from '@/lib/api/limits';
import type { Column } from '@/lib/api/window';
import { keyHeading } from './group-parts';
import type { ChangeGrouping, Grouping } from './use-groups';

interface Props {
  kind: string;
  /** The table's columns, and those of the latest answer. */
  columns: Column[];
  grouping: Grouping;
  onChange: ChangeGrouping;
}

/** The keys, the sums, the order and the layout of a grouped table. */
export function GroupBar(props: Props): ReactNode {
  const { kind, columns, grouping, onChange } = props;
  const { by, sum, largest, layout } = grouping;
  const known = [...columns, ...namedColumnsOf(kind, [])];
  const columnOf = (id: string): Column =>
    known.find((one) => one.id === id) ?? { id, title: id, type: 'string' };
  const titleOf = (id: string) =>
    id ? keyHeading(columnOf(id), [...by, ...sum].map(columnOf)) : 'Count';
  const layouts = { list: 'List', ...(by.length > 1 && { pivot: 'Pivot' }), chart: 'Chart' };
  return (
    <div
      role="group"
      aria-label="Grouping"
      className="flex min-h-10 shrink-0 flex-wrap items-center gap-1.5 border-b px-4 py-1.5"
    >
      <span className="text-muted">By</span>
      {by.map((id) => (
        <span
          key={id}
          title={id}
          className="flex h-7 max-w-72 items-center rounded-md border bg-panel pl-2"
        >
          <span className="truncate font-medium">{titleOf(id)}</span>
          <IconButton
            icon={X}
            label={`Do not group by ${titleOf(id)}`}
            onClick={() => onChange({ by: by.filter((one) => one !== id) })}
          />
        </span>
      ))}
      {by.length > 1 && (
        <IconButton
          icon={ArrowLeftRight}
          label={by.length > 2 ? 'Move the first key to the end' : 'Swap the keys'}
          onClick={() => onChange({ by: [...by.slice(1), by[0]!] })}
        />
      )}
      <span className="flex-1" />
      <Popover
        label="Sums"
        align="end"
        className="w-[26rem]"
        trigger={
          <Button variant="ghost">
            <Sigma className={sum.length > 0 ? 'text-accent' : ''} />
            Sums
          </Button>
        }
      >
        <SumChoices {...props} />
      </Popover>
      {sum.length > 0 && (
        <Menu
          align="end"
          trigger={
            <Button
              variant="ghost"
              title="What the groups are ordered by, and a pivot or a chart shows"
            >
              <ArrowDownWideNarrow />
              <span className="sr-only">Largest by</span> {titleOf(largest)}
            </Button>
          }
          items={['', ...sum].map((id) => ({
            title: titleOf(id),
            ...(id === largest && { icon: Check }),
            run: () => onChange({ largest: id }),
          }))}
        />
      )}
      <Segments
        label="Layout"
        titles={layouts as Record<GroupLayout, string>}
        value={layout}
        onChange={(next) => onChange({ layout: next })}
      />
    </div>
  );
}

function SumChoices({ kind, columns, grouping: { sum, largest }, onChange }: Props) {
  const [search, setSearch] = useState('');
  const typed = search.trim();
  const amounts = namedColumnsOf(kind, columns)
    .filter(({ type, unit }) => (type === 'number' || type === 'quantity') && unit !== 'percent')
    .filter(({ id, title }) => includesText(title, typed) || includesText(id, typed));
  // A quantity, such as 10Gi, is a string in a schema.
  const paths = usePathChoices({ kind, typed, checked: sum }, ({ type }) => type !== 'boolean');
  return (
    <Checklist
      label="Add up a column or field"
      search={search}
      onSearch={setSearch}
      choices={[...amounts.map(({ id, title }) => ({ value: id, label: title })), ...paths]}
      checked={sum}
      most={LIMITS.sumKeys}
      note="Type a dot for any field that holds a number or a quantity."
      onChange={(keys) => onChange({ sum: keys, largest: keys.includes(largest) ? largest : '' })}
      reset={{ label: 'No sums', run: () => onChange({ sum: [], largest: '' }) }}
    />
  );
}
