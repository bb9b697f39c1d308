import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';

interface Props {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
}

/** Says why a section of the tab has nothing to show. The other section may still have something. */
export function Remark({ icon: Icon, title, children }: Props): ReactNode {
  return (
    <div role="status" className="mt-2 flex gap-2 rounded-lg border bg-panel px-3 py-2.5">
      <Icon className="mt-[3px] text-muted" />
      <div className="min-w-0 wrap-anywhere">
        <p className="font-medium">{title}</p>
        {children && <div className="text-muted">{children}</div>}
      </div>
    </div>
  );
}
