import type { ReactNode } from 'react';

interface Props<Id extends string> {
  label: string;
  titles: Record<Id, string>;
  value: Id;
  onChange: (id: Id) => void;
}

/** A segmented control: a few buttons, of which one is pressed. */
export function Segments<Id extends string>({
  label,
  titles,
  value,
  onChange,
}: Props<Id>): ReactNode {
  return (
    <div
      role="group"
      aria-label={label}
      className="flex h-7 shrink-0 rounded-md border bg-panel p-px"
    >
      {(Object.keys(titles) as Id[]).map((id) => (
        <button
          key={id}
          type="button"
          aria-pressed={id === value}
          onClick={() => onChange(id)}
          className="rounded-[5px] px-2 font-medium whitespace-nowrap text-muted hover:text-ink aria-pressed:bg-accent-soft aria-pressed:text-accent"
        >
          {titles[id]}
        </button>
      ))}
    </div>
  );
}
