import clsx from 'clsx';
import type { ReactNode } from 'react';
import { colourOf } from './cluster-colours';
import { useClusterNames } from './cluster-names';

export function ClusterMark({ name }: { name: string }): ReactNode {
  const background = colourOf(name, useClusterNames()) ?? 'var(--line-strong)';
  return <span className="h-3 w-1.5 shrink-0 rounded-xs" style={{ background }} />;
}

/** Long names, such as ARNs, differ at their end, so the start is truncated. */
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
