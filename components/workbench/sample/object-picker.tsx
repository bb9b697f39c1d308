import { ChevronDown, Search } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Target as PickedObject } from '@/components/drawer/use-live-object';
import { ClusterName } from '@/components/fleet/cluster-name';
import { HealthIcon } from '@/components/fleet/health';
import { useScope } from '@/components/fleet/use-scope';
import { useDebounced } from '@/components/hooks/use-debounced';
import { UncachedNotice } from '@/components/registries/uncached-notice';
import { useSteadyRows } from '@/components/resources/use-steady-rows';
import { rowKey } from '@/components/table/rows';
import { Button } from '@/components/ui/button';
import { formatCount } from '@/components/ui/format';
import { ChoiceList } from '@/components/ui/inputs/choice-list';
import { Popover } from '@/components/ui/popover';
import { isAccountedFor } from '@/lib/api/coverage';
import type { KindInfo } from '@/lib/api/features/fleet';

const SHOWN_OBJECTS = 50;
const TYPING_PAUSE_MS = 120;

interface Props {
  kinds: KindInfo[];
  picked: PickedObject | null;
  onPick: (object: PickedObject) => void;
}

export function ObjectPicker({ kinds, picked, onPick }: Props): ReactNode {
  const [open, setOpen] = useState(false);
  const trigger = (
    <Button
      title="Pick an object"
      disabled={kinds.length === 0}
      className="min-w-0 flex-1 shrink! font-normal"
    >
      <Search className="text-faint" />
      <span className="sr-only">Pick an object: </span>
      <span className="flex-1 truncate text-left">{picked?.name ?? 'None'}</span>
      {picked && <ClusterName name={picked.cluster} className="max-w-2/5 text-xs text-muted" />}
      <ChevronDown className="text-faint" />
    </Button>
  );
  function pick(object: PickedObject) {
    setOpen(false);
    onPick(object);
  }
  return (
    <Popover
      label="Objects"
      trigger={trigger}
      state={{ open, onOpenChange: setOpen }}
      align="end"
      className="w-[32rem]"
    >
      <ObjectSearch kinds={kinds} picked={picked} onPick={pick} />
    </Popover>
  );
}

function ObjectSearch({ kinds, picked, onPick }: Props) {
  const [scope] = useScope();
  const [kind, setKind] = useState(picked?.kind ?? kinds[0]?.id ?? '');
  const [search, setSearch] = useState('');
  const q = useDebounced(search, TYPING_PAUSE_MS);
  const { window, failure } = useSteadyRows({ kind, ...scope, q, limit: SHOWN_OBJECTS }, false);

  function note() {
    if (failure) return failure.message;
    if (!window) return 'Loading…';
    const haveAllAnswered = window.coverage.clusters.every(
      ({ state, unselected }) => unselected || isAccountedFor(state),
    );
    const gap = haveAllAnswered ? '' : ' Not every cluster has answered.';
    if (window.total === 0) return `No cached object matches.${gap}`;
    if (window.total <= SHOWN_OBJECTS) return gap;
    return `The first ${SHOWN_OBJECTS} of ${formatCount(window.total)}.${gap}`;
  }

  const choices = (window?.rows ?? []).map((row) => ({
    key: rowKey(row),
    choose: () => onPick({ ...row, kind: window?.kind ?? kind }),
    content: (
      <>
        {row.health && (
          <span role="img" aria-label={row.health.status} title={row.health.status}>
            <HealthIcon status={row.health.status} />
          </span>
        )}
        <span className="flex-1 truncate">{row.name}</span>
        <span className="max-w-32 truncate text-xs text-faint">{row.namespace}</span>
        <ClusterName name={row.cluster} className="w-28 text-xs text-muted" />
      </>
    ),
  }));
  return (
    <>
      <ChoiceList
        label="Search by name, or as in cluster:prod-* health:degraded"
        search={search}
        choices={choices}
        onSearch={setSearch}
        note={note()}
      />
      <UncachedNotice clusters={window?.coverage.clusters ?? []} />
      {kinds.length > 1 && (
        <label className="flex shrink-0 items-center gap-2 border-t px-3 py-2 text-muted">
          Kind
          <select
            value={kind}
            onChange={({ target }) => setKind(target.value)}
            className="field flex-1 text-ink"
          >
            {kinds.map(({ id }) => (
              <option key={id}>{id}</option>
            ))}
          </select>
        </label>
      )}
    </>
  );
}
