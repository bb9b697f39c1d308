import { ChevronDown } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { kindNames, useKinds } from '@/components/fleet/kinds';
import { IconButton } from '@/components/ui/button';
import { includesText } from '@/components/ui/format';
import { ChoiceList } from '@/components/ui/inputs/choice-list';
import { Popover } from '@/components/ui/popover';
import type { Target } from '@/lib/api/features/rule';
import { looksCustom, targetsOf } from './target-kinds';

/** More would only slow the list down; typing narrows it. */
const SHOWN_KINDS = 200;

export function TargetPicker({ onPick }: { onPick: (target: Target) => void }): ReactNode {
  const [open, setOpen] = useState(false);
  const [search, setSearch] = useState('');
  const targets = useKinds()
    .filter((kind) => open && kindNames(kind).some((name) => includesText(name, search)))
    .flatMap(targetsOf)
    .sort((one, other) => Number(looksCustom(other)) - Number(looksCustom(one)));

  const choices = targets.slice(0, SHOWN_KINDS).map((target) => ({
    key: `${target.apiVersion} ${target.kind}`,
    content: (
      <>
        <span className="flex-1 truncate">{target.kind}</span>
        <span className="truncate text-xs text-faint">{target.apiVersion}</span>
      </>
    ),
    choose() {
      setOpen(false);
      onPick(target);
    },
  }));
  return (
    <Popover
      label="The fleet’s kinds"
      trigger={<IconButton icon={ChevronDown} label="Choose from the fleet’s kinds" />}
      state={{ open, onOpenChange: setOpen }}
      align="end"
      className="w-[26rem]"
    >
      <ChoiceList
        label="Find a kind"
        search={search}
        onSearch={setSearch}
        choices={choices}
        note={
          choices.length > 0 ? '' : 'No cluster serves such a kind. A target can also be typed.'
        }
      />
    </Popover>
  );
}
