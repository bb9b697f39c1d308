/** Where a caller may read one kind. Every read takes one. */
export interface Scope {
  /** Scopes with equal keys allow the same, so their windows can be shared. */
  readonly key: string;
  /** Undefined where nothing is allowed. A cluster-scoped object needs `all`. */
  namespacesIn(cluster: string): 'all' | ReadonlySet<string> | undefined;
}

export const EVERYTHING: Scope = { key: 'all', namespacesIn: () => 'all' };

export function allows(scope: Scope, cluster: string, namespace: string): boolean {
  const namespaces = scope.namespacesIn(cluster);
  return namespaces === 'all' || (namespaces?.has(namespace) ?? false);
}

export interface Caller {
  /** Tells people apart, for their limits. */
  id: string;
  scope: Scope;
}
