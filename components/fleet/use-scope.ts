import { parseAsNativeArrayOf, parseAsString, useQueryStates } from 'nuqs';

/** The exact names that the top bar narrows every screen to. None means all. */
export interface Scope {
  cluster: string[];
  namespace: string[];
}

/** Repeated parameters need no separator, so a name may hold any character. */
const PARSERS = {
  cluster: parseAsNativeArrayOf(parseAsString),
  namespace: parseAsNativeArrayOf(parseAsString),
};

export function useScope(): [Scope, (change: Partial<Scope>) => void] {
  const [scope, setScope] = useQueryStates(PARSERS, { history: 'push' });
  return [scope, (change) => void setScope(change)];
}
