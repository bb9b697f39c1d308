import { Columns3, Group, ListFilter } from 'lucide-react';
import { useQueryState } from 'nuqs';
import type { MouseEvent, ReactNode } from 'react';
import { useGrouping } from '@/components/groups/use-groups';
import { useHotkeys } from '@/components/hooks/use-hotkeys';
import { withTerms } from '@/components/query/terms';
import { QUERY_PARSERS } from '@/components/resources/table-url';
import { useColumnChoice } from '@/components/resources/use-column-choice';
import { Button } from '@/components/ui/button';
import { Kbd } from '@/components/ui/kbd';
import { PathText } from '@/components/ui/path-text';
import { LIMITS } from '@/lib/api/limits';
import type { YamlField } from './yaml-fields';

/** The second click of a double click would undo the first. */
const once = (toggle: () => void) => (event: MouseEvent) => event.detail < 2 && toggle();

/** Offers the chosen field of the YAML to the table behind the drawer. */
export function FieldBar({
  kind,
  field,
}: {
  kind: string;
  field: YamlField | undefined;
}): ReactNode {
  const [q, setQ] = useQueryState('q', QUERY_PARSERS.q.withOptions({ history: 'push' }));
  const { ids, choose } = useColumnChoice(kind);
  const [{ by }, changeGrouping] = useGrouping();
  const { path = '', term = '', isPlain = false } = field ?? {};
  const toggled = (keys: string[]) =>
    keys.includes(path) ? keys.filter((key) => key !== path) : [...keys, path];
  const canGroup = isPlain && (by.includes(path) || by.length < LIMITS.groupKeys);

  const columnLabel = ids.includes(path) ? 'Remove the column' : 'Add as column';
  const groupLabel = by.includes(path) ? 'Stop grouping by this' : 'Group by this';

  const filter = () => void setQ(withTerms(q, [term]));
  const column = () => choose(toggled(ids));
  const group = () => changeGrouping({ by: toggled(by) });
  useHotkeys({
    filterByField: () => path !== '' && filter(),
    addField: () => isPlain && column(),
    groupByField: () => canGroup && group(),
  });

  return (
    <div
      role="group"
      aria-label="Field"
      className="flex min-h-[4.25rem] shrink-0 flex-col justify-center gap-1.5 border-t bg-panel px-4 py-1.5"
    >
      <div role="status" className="text-muted">
        {path ? (
          <PathText path={path} />
        ) : (
          (field?.refusal ?? (
            <>
              Click a field, or choose it with <Kbd>↑</Kbd> <Kbd>↓</Kbd> in the YAML, to filter the
              table by it or add it as a column.
            </>
          ))
        )}
      </div>
      {path && (
        <div className="flex flex-wrap gap-1.5">
          <Button title={`Add ${term} to the query (=)`} onClick={filter}>
            <ListFilter />
            Filter by this
          </Button>
          {isPlain && (
            <Button title={`${columnLabel} (+)`} onClick={once(column)}>
              <Columns3 />
              {columnLabel}
            </Button>
          )}
          {canGroup && (
            <Button title={`${groupLabel} (B)`} onClick={once(group)}>
              <Group />
              {groupLabel}
            </Button>
          )}
        </div>
      )}
    </div>
  );
}
