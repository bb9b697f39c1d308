import clsx from 'clsx';
import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { formatCount } from '@/components/ui/format';

interface Choice<Id> {
  id: Id;
  title: string;
  /** Undefined while the count is loading. */
  count: number | undefined;
  /** The class of a count that calls for attention. */
  tone?: string;
}

interface Props<Id> {
  label: string;
  choices: Choice<Id>[];
  value: Id;
  onChange: (id: Id) => void;
}

/** A row of filter buttons, each with the number of items that it would show. */
export function CountFilter<Id>({ label, choices, value, onChange }: Props<Id>): ReactNode {
  return (
    <div role="group" aria-label={label} className="flex flex-wrap gap-1">
      {choices.map(({ id, title, count, tone }) => (
        <Button
          key={title}
          variant="ghost"
          aria-pressed={id === value}
          onClick={() => onChange(id)}
        >
          {title}{' '}
          <span className={clsx('min-w-2 tabular-nums', (id !== value && tone) || 'font-normal')}>
            {count !== undefined && formatCount(count)}
          </span>
        </Button>
      ))}
    </div>
  );
}
