import { Command } from 'cmdk';
import type { ReactNode } from 'react';

interface Props {
  label: string;
  search: string;
  onSearch: (text: string) => void;
  /** The choices that match the search. */
  choices: { key: string; content: ReactNode; choose: () => void }[];
  /** A line under the list, such as why it is empty. */
  note?: string;
}

/** A searchable list from which one thing is chosen. */
export function ChoiceList({ label, search, onSearch, choices, note }: Props): ReactNode {
  return (
    <Command
      label={label}
      shouldFilter={false}
      vimBindings={false}
      loop
      className="flex min-h-0 flex-col"
    >
      <Command.Input
        value={search}
        onValueChange={onSearch}
        placeholder={label}
        className="h-9 shrink-0 border-b px-3 outline-none"
      />
      <Command.List className="scroll-py-1 overflow-auto p-1">
        {choices.map(({ key, content, choose }) => (
          <Command.Item
            key={key}
            value={JSON.stringify(key)}
            onSelect={choose}
            className="menu-item"
          >
            {content}
          </Command.Item>
        ))}
      </Command.List>
      {note && (
        <p role="status" className="shrink-0 px-3 pt-1 pb-3 wrap-anywhere text-muted">
          {note}
        </p>
      )}
    </Command>
  );
}
