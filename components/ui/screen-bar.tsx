import { type ComponentProps, type ReactNode, useRef } from 'react';
import { useHotkeys } from '@/components/hooks/use-hotkeys';
import { FilterInput } from './inputs/filter-input';

/** A screen's title, and the controls that narrow it. */
export function ScreenBar({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="flex min-h-[49px] shrink-0 flex-wrap items-center gap-2 border-b px-4 py-2">
      <h1 className="text-base font-semibold sm:min-w-28">{title}</h1>
      {children}
    </div>
  );
}

/** The screen's main filter, which the `/` key focuses. */
export function ScreenFilter(props: ComponentProps<typeof FilterInput>): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  useHotkeys({ filter: () => input.current?.focus() });
  return (
    <FilterInput ref={input} aria-keyshortcuts="/" className="min-h-8 min-w-52 flex-1" {...props} />
  );
}
