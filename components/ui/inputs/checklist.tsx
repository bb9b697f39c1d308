import clsx from 'clsx';
import { Command } from 'cmdk';
import { Check, ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatCount } from '@/components/ui/format';

export interface Choice {
  value: string;
  label: ReactNode;
  detail?: ReactNode;
  /** Choosing it puts this text in the search, instead of checking it. */
  leadsTo?: string;
}

/** More would only slow the list down; typing narrows it. */
const SHOWN_CHOICES = 200;

interface Props {
  label: string;
  search: string;
  onSearch: (text: string) => void;
  /** The choices that match the search. */
  choices: Choice[];
  checked: string[];
  /** With this many checked, the others cannot be chosen. */
  most?: number;
  /** A line of advice under the list. */
  note?: string;
  onChange: (checked: string[]) => void;
  reset: { label: string; run: () => void };
}

/** A searchable list in which any number of choices can be checked. */
export function Checklist(props: Props): ReactNode {
  const {
    label,
    search,
    onSearch,
    choices,
    checked,
    most = Infinity,
    note,
    onChange,
    reset,
  } = props;
  const toggle = (value: string) =>
    onChange(
      checked.includes(value) ? checked.filter((one) => one !== value) : [...checked, value],
    );

  return (
    <Command label={label} shouldFilter={false} loop className="flex min-h-0 flex-col">
      <Command.Input
        value={search}
        onValueChange={onSearch}
        placeholder={label}
        maxLength={512}
        className="h-9 shrink-0 border-b px-3 outline-none"
      />
      <Command.List className="scroll-py-1 overflow-auto p-1">
        {choices.slice(0, SHOWN_CHOICES).map(({ value, label, detail, leadsTo }) => (
          <Command.Item
            key={value}
            // cmdk trims a value, which would make two names one.
            value={JSON.stringify(value)}
            aria-checked={checked.includes(value)}
            disabled={checked.length >= most && !checked.includes(value)}
            onSelect={() => (leadsTo ? onSearch(leadsTo) : toggle(value))}
            className="menu-item aria-disabled:cursor-default aria-disabled:opacity-50"
          >
            {leadsTo ? (
              <ChevronRight className="text-faint" />
            ) : (
              <Tick checked={checked.includes(value)} />
            )}
            <span className="min-w-0 flex-1 truncate">{label}</span>
            {detail && <span className="shrink-0 text-xs text-faint tabular-nums">{detail}</span>}
          </Command.Item>
        ))}
      </Command.List>
      {choices.length === 0 && <p className="px-3 pb-3 text-muted">Nothing matches.</p>}
      {choices.length > SHOWN_CHOICES && (
        <p className="shrink-0 border-t px-3 py-1.5 text-xs text-muted">
          Type to find any of the other {formatCount(choices.length - SHOWN_CHOICES)}.
        </p>
      )}
      {note && <p className="shrink-0 border-t px-3 py-1.5 text-xs text-faint">{note}</p>}
      <button
        type="button"
        onClick={reset.run}
        // cmdk takes Enter for the highlighted choice.
        onKeyDown={(event) => event.key === 'Enter' && event.stopPropagation()}
        className="h-8 shrink-0 border-t px-3 text-left text-muted hover:bg-hover hover:text-ink"
      >
        {reset.label}
      </button>
    </Command>
  );
}

function Tick({ checked }: { checked: boolean }) {
  return (
    <span
      className={clsx(
        'grid size-3.5 shrink-0 place-items-center rounded-sm',
        checked ? 'bg-accent text-on-accent' : 'border border-line-strong',
      )}
    >
      {checked && <Check className="size-3" strokeWidth={3} />}
    </span>
  );
}
