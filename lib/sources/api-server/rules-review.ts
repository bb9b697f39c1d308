import { valueAt } from '@/lib/kube/object';
import type { GroupResource } from '@/lib/kube/reference';
import type { ClusterClient } from '@/lib/sources/transport/client';

/** Whether listing a kind is worth a try. Only the list itself gives the final answer. */
export type MayList = (kind: GroupResource) => boolean;

/**
 * Asks once what the user may do in a namespace, which spares the cluster a refused list for every
 * kind there. If the server's answer is incomplete, every kind is worth a try.
 */
export async function reviewNamespace(
  client: ClusterClient,
  namespace: string,
  signal: AbortSignal,
): Promise<MayList> {
  const review = await client
    .json({
      method: 'POST',
      path: '/apis/authorization.k8s.io/v1/selfsubjectrulesreviews',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({
        apiVersion: 'authorization.k8s.io/v1',
        kind: 'SelfSubjectRulesReview',
        spec: { namespace },
      }),
      signal,
    })
    .catch(() => undefined);
  const rules = valueAt(review, 'status', 'resourceRules');
  if (!Array.isArray(rules) || valueAt(review, 'status', 'incomplete') !== false) return () => true;

  const covers = (rule: unknown, field: string, value: string): boolean => {
    const values = valueAt(rule, field);
    return Array.isArray(values) && (values.includes(value) || values.includes('*'));
  };
  const listing = rules.filter((rule) => covers(rule, 'verbs', 'list'));
  return ({ group, resource }) =>
    listing.some((rule) => covers(rule, 'apiGroups', group) && covers(rule, 'resources', resource));
}
