import { ChevronRight, Pin, PinOff } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { kindNames, kindTitle, useKinds } from '@/components/fleet/kinds';
import { kindHref } from '@/components/fleet/links';
import { useScope } from '@/components/fleet/use-scope';
import { IconButton } from '@/components/ui/button';
import { includesText } from '@/components/ui/format';
import { FilterInput } from '@/components/ui/inputs/filter-input';
import type { KindInfo } from '@/lib/api/features/fleet';
import { compareText } from '@/lib/kube/text';
import { kindIcon } from './kind-icon';
import { SIDEBAR_CONTROL, SidebarHeading, SidebarLink } from './sidebar-link';
import { useCurrentKind } from './use-current-kind';
import { usePinnedKinds } from './use-pinned-kinds';

function byGroup(kinds: KindInfo[]): [string, KindInfo[]][] {
  const groups = new Map<string, KindInfo[]>();
  for (const kind of kinds.toSorted((one, other) => compareText(one.resource, other.resource))) {
    groups.set(kind.group, [...(groups.get(kind.group) ?? []), kind]);
  }
  return [...groups].sort(([one], [other]) => compareText(one, other));
}

export function SidebarKinds(): ReactNode {
  const kinds = useKinds();
  const current = useCurrentKind();
  const [scope] = useScope();
  const [pins, togglePin] = usePinnedKinds();
  const [filter, setFilter] = useState('');
  const [toggled, setToggled] = useState<ReadonlyMap<string, boolean>>(new Map());

  const pinned = pins.flatMap((pin) => kinds.find(({ id }) => id === pin) ?? []);
  const matching = filter
    ? kinds.filter((kind) => kindNames(kind).some((name) => includesText(name, filter)))
    : kinds;
  const currentGroup = current && !pins.includes(current.id) ? current.group : undefined;

  function link(kind: KindInfo, amongPins: boolean) {
    const title = kindTitle(kind);
    const isPinned = pins.includes(kind.id);
    return (
      <SidebarLink
        key={kind.id}
        href={kindHref(kind.id, scope)}
        title={title}
        hint={kind.id}
        icon={amongPins ? kindIcon(kind.id) : undefined}
        current={kind.id === current?.id && amongPins === isPinned}
      >
        <IconButton
          icon={isPinned ? PinOff : Pin}
          label={`${isPinned ? 'Unpin' : 'Pin'} ${title}`}
          onClick={() => togglePin(kind.id)}
          className={SIDEBAR_CONTROL}
        />
      </SidebarLink>
    );
  }

  if (kinds.length === 0) return null;
  return (
    <>
      {pinned.length > 0 && <SidebarHeading>Pinned</SidebarHeading>}
      <ul aria-label="Pinned kinds">{pinned.map((kind) => link(kind, true))}</ul>
      <SidebarHeading>All resources</SidebarHeading>
      <FilterInput label="Filter kinds" value={filter} onChange={setFilter} className="mb-1" />
      {byGroup(matching).map(([group, groupKinds]) => {
        const open = filter !== '' || (toggled.get(group) ?? group === currentGroup);
        return (
          <div key={group}>
            <button
              type="button"
              aria-expanded={open}
              title={group}
              onClick={() => setToggled(new Map(toggled).set(group, !open))}
              className="flex h-7 w-full items-center gap-2 rounded-md px-2 text-muted hover:bg-hover"
            >
              <ChevronRight className={open ? 'rotate-90 text-faint' : 'text-faint'} />
              <span className="truncate">{group || 'core'}</span>
            </button>
            {open && <ul>{groupKinds.map((kind) => link(kind, false))}</ul>}
          </div>
        );
      })}
      {matching.length === 0 && <p className="px-2 py-1 text-faint">No kind matches.</p>}
    </>
  );
}
