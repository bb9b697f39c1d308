import clsx from 'clsx';
import type { ReactNode } from 'react';

/** None is green, amber or red, which belong to health. */
const COLOURS = [
  '#3b82f6',
  '#22b8d8',
  '#8b5cf6',
  '#e879c9',
  '#64748b',
  '#b13fc4',
  '#93b4f5',
  '#1d6f9c',
  '#c4a7f2',
];

/** FNV-1a of the name alone, so a cluster has its colour in every fleet and browser. */
function colourOf(name: string): string | undefined {
  let hash = 0x811c9dc5;
  for (let index = 0; index < name.length; index++) {
    hash = Math.imul(hash ^ name.charCodeAt(index), 0x01000193);
  }
  return COLOURS[(hash >>> 16) % COLOURS.length];
}

export function ClusterMark({ name }: { name: string }): ReactNode {
  return (
    <span className="h-3 w-1.5 shrink-0 rounded-xs" style={{ backgroundColor: colourOf(name) }} />
  );
}

/** Long names, such as ARNs, differ at their end, so it is the start that gives way. */
export function ClusterName({ name, className }: { name: string; className?: string }): ReactNode {
  return (
    <span title={name} className={clsx('flex min-w-0 items-center gap-2', className)}>
      <ClusterMark name={name} />
      <span dir="rtl" className="truncate">
        <bdi dir="ltr">{name}</bdi>
      </span>
    </span>
  );
}
