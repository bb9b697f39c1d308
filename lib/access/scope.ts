import { UNCHECKED, type Coverage } from '@/lib/api/coverage';
import { ApiError } from '@/lib/api/errors';
import { type ChangeSignal, anyChange } from '@/lib/async/changes';
import type { Attempt, Decision } from '@/lib/sources/api-server/access-review';

/** Where a caller may read one kind, at one moment. It never changes. Every read takes one. */
export interface Scope {
  /** Scopes with equal keys allow the same. */
  readonly key: string;
  /** Undefined where nothing is allowed. A cluster-scoped object needs `all`. */
  namespacesIn(cluster: string): 'all' | ReadonlySet<string> | undefined;
  /** The coverage as this caller may see it: it says that their permissions leave something out, and not what. */
  qualify(coverage: Coverage): Coverage;
}

/** Some clusters, or some namespaces of them. */
export type Grants = Pick<Scope, 'namespacesIn'>;

/** What a read is about, which is all that has to be reviewed. */
export interface Within {
  /** Defaults to all clusters. */
  clusters?: string[];
  /** Defaults to all namespaces, as does an empty list. */
  namespaces?: string[];
  /** Namespaces that are worth a review though the read is not confined to them. */
  mentioned?: string[];
  /** Defaults to `list`. */
  verb?: string;
  subresource?: string;
  /** For a `get`, in the one namespace. The scope then holds for that object alone. */
  name?: string;
}

/** What a caller may do, as each cluster decides it. */
export interface Permissions {
  /** Permissions with equal keys allow the same. */
  readonly key: string;
  /**
   * Raised when an answer of `of` or `check` may have changed, and when a decision behind one is
   * due for renewal. Only asking again renews it, and only then is this raised for it once more.
   */
  readonly changes: ChangeSignal;
  /** By the kind's id. It does not wait: what is undecided is left out, and is being reviewed. */
  of(kind: string, within?: Within): Scope;
  /** Runs a read. If it needed reviews that are still pending, it waits briefly and runs it again. */
  whenDecided<Result>(read: () => Result | Promise<Result>): Promise<Result>;
  check(cluster: string, attempt: Attempt): Promise<Decision>;
}

/** The permissions of the one operator, who has the kubeconfig's. */
export const EVERYTHING: Scope & Permissions = {
  key: 'all',
  changes: anyChange(),
  namespacesIn: () => 'all',
  qualify: (coverage) => coverage,
  of: () => EVERYTHING,
  whenDecided: async (read) => read(),
  check: async () => ({ isAllowed: true }),
};

export function allows(scope: Grants, cluster: string, namespace: string): boolean {
  const namespaces = scope.namespacesIn(cluster);
  return namespaces === 'all' || (namespaces?.has(namespace) ?? false);
}

/** Throws unless the cluster allows it. The error is the same whether or not the object exists. */
export async function demand(
  permissions: Permissions,
  cluster: string,
  attempt: Attempt,
): Promise<void> {
  const refusal = refusalOf(await permissions.check(cluster, attempt), cluster, attempt);
  if (refusal) throw refusal;
}

/** The error for a decision that does not allow the attempt. */
export function refusalOf(
  { isAllowed, failure }: Decision,
  cluster: string,
  { verb, kind, subresource, namespace }: Attempt,
): ApiError | undefined {
  if (isAllowed) return undefined;
  if (failure) {
    const message = `In "${cluster}", ${UNCHECKED}: ${failure}.`;
    return new ApiError('unavailable', message, { reason: 'PermissionsUnchecked' });
  }
  const what = subresource ? `${kind}/${subresource}` : kind;
  const where = namespace ? `the namespace "${namespace}" of "${cluster}"` : `"${cluster}"`;
  return new ApiError('forbidden', `You may not ${verb} ${what} in ${where}.`);
}
