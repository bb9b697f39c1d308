import type { ReactNode } from 'react';

/** A field path. Paths differ at their end, so the start is truncated. */
export function PathText({ path }: { path: string }): ReactNode {
  return (
    <span dir="rtl" title={path} className="block min-w-0 truncate text-left font-mono text-xs">
      <bdi dir="ltr">{path}</bdi>
    </span>
  );
}
