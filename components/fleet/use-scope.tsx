import { parseAsInteger, parseAsNativeArrayOf, parseAsString, useQueryStates } from 'nuqs';
import { createContext, type ReactNode, use, useMemo } from 'react';
import { useClusterNames } from './cluster-name';

/** The clusters and namespaces that are chosen in the top bar. An empty list means all. */
export interface Scope {
  cluster: string[];
  namespace: string[];
}

/** Repeated parameters need no separator, so a name may hold any character. */
const PARSERS = {
  cluster: parseAsNativeArrayOf(parseAsString),
  namespace: parseAsNativeArrayOf(parseAsString),
};

const WITH_OFFSET = { ...PARSERS, offset: parseAsInteger };

/** The clusters that the URL names and the fleet lacks, as an old link or a saved view may. */
export function useGoneClusters(): string[] {
  const [{ cluster }] = useQueryStates(PARSERS);
  const names = useClusterNames();
  return names.length > 0 ? cluster.filter((name) => !names.includes(name)) : [];
}

type ScopeState = [Scope, (change: Partial<Scope>) => void];

const ScopeContext = createContext<ScopeState | null>(null);

/** Reads the URL once for the whole page, where nearly every link needs the scope. */
export function ScopeProvider({ children }: { children: ReactNode }): ReactNode {
  const [{ cluster, namespace }, setUrl] = useQueryStates(WITH_OFFSET, { history: 'push' });
  const names = useClusterNames();
  const state = useMemo(
    (): ScopeState => [
      { cluster: cluster.filter((name) => names.length === 0 || names.includes(name)), namespace },
      (change) => void setUrl({ ...change, offset: null }),
    ],
    [cluster, namespace, names, setUrl],
  );
  return <ScopeContext value={state}>{children}</ScopeContext>;
}

/**
 * The scope in the URL, without clusters that have left the fleet. Changing it returns to the first
 * page.
 */
export function useScope(): ScopeState {
  const state = use(ScopeContext);
  if (!state) throw new Error('This component must be inside a ScopeProvider.');
  return state;
}
