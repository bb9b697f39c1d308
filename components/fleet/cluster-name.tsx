import clsx from 'clsx';
import { createContext, use, useMemo, type ReactNode } from 'react';
import { useFleet } from '@/components/data/use-stream';
import { colourOf } from './cluster-colours';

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

const Names = createContext<readonly string[]>([]);

/** The fleet's status changes every second, but consumers render only when the names change. */
export function ClusterNamesProvider({ children }: { children: ReactNode }): ReactNode {
  const text = JSON.stringify(useFleet()?.items.map(({ name }) => name) ?? []);
  const names = useMemo(() => JSON.parse(text) as string[], [text]);
  return <Names value={names}>{children}</Names>;
}

/** Empty until the fleet is known. */
export function useClusterNames(): readonly string[] {
  return use(Names);
}
