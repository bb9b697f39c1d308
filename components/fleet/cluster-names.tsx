import { createContext, type ReactNode, use, useMemo } from 'react';
import { useFleet } from '@/components/data/use-stream';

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
