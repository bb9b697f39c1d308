import type { ReactNode } from 'react';

export function Section({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <section className="border-t px-4 py-3">
      <h3 className="mb-2 text-xs font-medium text-faint">{title}</h3>
      {children}
    </section>
  );
}

export function Facts({ children }: { children: ReactNode }): ReactNode {
  return <dl className="grid grid-cols-[7rem_minmax(0,1fr)] gap-x-3 gap-y-1">{children}</dl>;
}

export function Fact({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <>
      <dt title={title} className="truncate text-muted">
        {title}
      </dt>
      <dd className="wrap-anywhere">{children}</dd>
    </>
  );
}
