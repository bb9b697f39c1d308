import type { ReactNode } from 'react';

export function Tag({ children }: { children: ReactNode }): ReactNode {
  return (
    <span className="max-w-full rounded border bg-panel px-1.5 py-px text-xs wrap-anywhere">
      {children}
    </span>
  );
}

export function LabelTag({ name, value }: { name: string; value: string }): ReactNode {
  return (
    <Tag>
      <span className="text-muted">{name}=</span>
      {value}
    </Tag>
  );
}
