import type { ReactNode } from 'react';

export function Kbd({ children }: { children: ReactNode }): ReactNode {
  return (
    <kbd className="inline-flex h-[18px] min-w-[18px] shrink-0 items-center justify-center rounded border bg-panel px-1 font-sans text-[11px] font-normal text-faint">
      {children}
    </kbd>
  );
}
