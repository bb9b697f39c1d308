import clsx from 'clsx';
import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';

interface Props {
  name: string;
  open: boolean;
  onToggle: () => void;
}

/** The button in the first cell of an expandable row. */
export function ExpandButton({ name, open, onToggle }: Props): ReactNode {
  return (
    <button
      type="button"
      aria-expanded={open}
      title={name}
      onClick={onToggle}
      className="flex h-8 w-full items-center gap-2 pr-2 pl-4 font-medium"
    >
      <ChevronRight className={clsx('text-faint', open && 'rotate-90')} />
      <span className="truncate">{name}</span>
    </button>
  );
}
