import { ChevronDown } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Button } from '@/components/ui/button';
import { ChoiceList } from '@/components/ui/inputs/choice-list';
import { Popover } from '@/components/ui/popover';
import type { Choices } from './questions';
import { OPTIONS } from './use-options';

interface Props {
  name: keyof Choices;
  value: string;
  onChange: (value: string) => void;
}

const WORDS: Record<keyof Choices, { title: string; search: string }> = {
  image: { title: 'Image', search: 'Find an image' },
  team: { title: 'Team', search: 'Find the label that names a team' },
  production: { title: 'Production', search: 'Find a label by its value, or a cluster' },
};

/** Lets the user choose, from what the fleet has, what a question is about. */
export function ChoicePicker({ name, value, onChange }: Props): ReactNode {
  const [open, setOpen] = useState(false);
  const { title } = WORDS[name];
  const trigger = (
    <Button className="max-w-full min-w-0 shrink!">
      <span className="font-normal text-muted">{title}</span>{' '}
      <span className="truncate">{value || 'Choose'}</span>
      <ChevronDown className="text-faint" />
    </Button>
  );
  function choose(chosen: string) {
    onChange(chosen);
    setOpen(false);
  }
  return (
    <Popover
      label={title}
      trigger={trigger}
      state={{ open, onOpenChange: setOpen }}
      className="w-96"
    >
      <Options name={name} onChange={choose} />
    </Popover>
  );
}

function Options({ name, onChange }: Omit<Props, 'value'>) {
  const [search, setSearch] = useState('');
  const useOptions = OPTIONS[name];
  const options = useOptions(search.trim());
  return (
    <ChoiceList
      label={WORDS[name].search}
      search={search}
      onSearch={setSearch}
      choices={options.map((option) => ({
        key: option,
        content: <span className="truncate font-mono text-xs">{option}</span>,
        choose: () => onChange(option),
      }))}
      note={options.length === 0 ? 'Nothing matches.' : undefined}
    />
  );
}
