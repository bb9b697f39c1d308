import clsx from 'clsx';
import { LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';

interface Props {
  icon: LucideIcon;
  title: string;
  /** The explanation, and what to do next. */
  children?: ReactNode;
  actions?: ReactNode;
}

/** An empty, loading or error state that is shown in place of content. */
export function StateMessage({ icon: Icon, title, children, actions }: Props): ReactNode {
  const loading = Icon === LoaderCircle;
  return (
    <div
      role="status"
      className={clsx('flex min-h-0 flex-1 overflow-auto p-8', loading && 'animate-late')}
    >
      <div className="m-auto flex w-full max-w-md flex-col items-center pb-12 text-center">
        <span className="grid size-10 place-items-center rounded-xl border bg-panel text-muted">
          <Icon className={clsx('size-5', loading && 'animate-spin')} />
        </span>
        <h2 className="mt-4 text-base font-semibold wrap-anywhere">{title}</h2>
        {children && <div className="mt-1 wrap-anywhere text-muted">{children}</div>}
        {actions && <div className="mt-4 flex gap-2">{actions}</div>}
      </div>
    </div>
  );
}

export function Loading({ title, children }: Pick<Props, 'title' | 'children'>): ReactNode {
  return (
    <StateMessage icon={LoaderCircle} title={title}>
      {children}
    </StateMessage>
  );
}
