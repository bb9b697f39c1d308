import { valueAt } from '@/lib/kube/object';
import type { GroupResource } from '@/lib/kube/reference';
import type { ClusterClient, ClusterRequest } from '@/lib/sources/transport/client';
import { REVIEW_SILENCE_MS } from './access-review';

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
  const review = await reviewRules(client, namespace, { signal });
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

/**
 * Whether the cluster has an authorizer that cannot list its rules, which is true of every webhook,
 * wherever it is in the chain. Undefined if the cluster does not say.
 */
export async function hasWebhookAuthorizer(
  client: ClusterClient,
  signal: AbortSignal,
): Promise<boolean | undefined> {
  const review = await reviewRules(client, 'default', { signal, silenceMs: REVIEW_SILENCE_MS });
  const isIncomplete = valueAt(review, 'status', 'incomplete');
  return typeof isIncomplete === 'boolean' ? isIncomplete : undefined;
}

/** Undefined if the request fails. */
function reviewRules(
  client: ClusterClient,
  namespace: string,
  limits: Pick<ClusterRequest, 'signal' | 'silenceMs'>,
): Promise<unknown> {
  return client
    .json({
      method: 'POST',
      path: '/apis/authorization.k8s.io/v1/selfsubjectrulesreviews',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({
        apiVersion: 'authorization.k8s.io/v1',
        kind: 'SelfSubjectRulesReview',
        spec: { namespace },
      }),
      ...limits,
    })
    .catch(() => undefined);
}
