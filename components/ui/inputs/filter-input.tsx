import clsx from 'clsx';
import { Search } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';

interface Props extends Omit<ComponentProps<'input'>, 'onChange'> {
  label: string;
  onChange: (text: string) => void;
}

/** A text filter. Escape blurs it, so that the page's shortcuts work again. */
export function FilterInput({ label, onChange, className, ...props }: Props): ReactNode {
  return (
    <div
      className={clsx(
        'flex h-7 items-center gap-2 rounded-md border bg-canvas px-2 focus-within:border-accent',
        className,
      )}
    >
      <Search className="text-faint" />
      <input
        aria-label={label}
        placeholder={label}
        spellCheck={false}
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={({ key, currentTarget }) => key === 'Escape' && currentTarget.blur()}
        className="w-full min-w-0 outline-none"
        {...props}
      />
    </div>
  );
}
