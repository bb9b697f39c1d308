import { textAt, valueAt } from '@/lib/kube/object';
import type { UserInfo } from '@/lib/sources/cluster-config';
import { NO_CREDENTIALS, toSourceError } from '@/lib/sources/source-error';
import type { ClusterClient } from '@/lib/sources/transport/client';

/** The request that an access review asks about. Without a namespace it is cluster-wide. */
export interface Attempt {
  verb: string;
  /** The kind's id. */
  kind: string;
  subresource?: string;
  namespace?: string;
  name?: string;
}

export interface Decision {
  isAllowed: boolean;
  /** Why the cluster gave no decision. Nothing is allowed then. */
  failure?: string;
  /** The cluster answered, but one of its authorizers did not. Another may allow a narrower request. */
  hasAuthorizerFailed?: true;
  /** Which authorizer allowed it, if the review gives a reason. */
  allowedBy?: 'rbac' | 'other';
  /** An authorizer refused it outright, which overrules those after it. RBAC never does that. */
  isDenied?: true;
  /** The cluster has ABAC, and none of its policies allows the request. */
  hasAbac?: true;
}

/** Every authenticated user is in this group, but an access review does not add it by itself. */
export const AUTHENTICATED = 'system:authenticated';

export const REVIEW_SILENCE_MS = 5000;

/** An allowed review has the reason of the one authorizer that allowed it. This is how RBAC's begins. */
const RBAC_REASON = 'RBAC: allowed by ';

/** If no authorizer decides, a review has the reasons of them all. This is ABAC's. */
const ABAC_REASON = 'No policy matched.';

/** Asks the cluster's authorizers about a user, by default the client's own. */
export async function reviewAccess(
  client: ClusterClient,
  subject: UserInfo | undefined,
  attempt: Attempt,
  signal: AbortSignal,
): Promise<Decision> {
  const kind = subject ? 'SubjectAccessReview' : 'SelfSubjectAccessReview';
  const who = subject && { user: subject.user, groups: [...subject.groups, AUTHENTICATED] };
  const spec = { ...who, resourceAttributes: attributesOf(attempt) };
  try {
    const review = await client.json({
      method: 'POST',
      signal,
      silenceMs: REVIEW_SILENCE_MS,
      path: `/apis/authorization.k8s.io/v1/${kind.toLowerCase()}s`,
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ apiVersion: 'authorization.k8s.io/v1', kind, spec }),
    });
    return decisionOf(valueAt(review, 'status'));
  } catch (error) {
    const { code, message } = toSourceError(error);
    if (code === 'unauthorized') return failed(NO_CREDENTIALS);
    return failed(code === 'forbidden' ? "Fleetglass's account may not review them" : message);
  }
}

function decisionOf(status: unknown): Decision {
  const isAllowed = valueAt(status, 'allowed');
  if (typeof isAllowed !== 'boolean') return failed('the answer is not an access review');
  const reason = textAt(status, 'reason');
  if (isAllowed) {
    if (!reason) return { isAllowed };
    return { isAllowed, allowedBy: reason.startsWith(RBAC_REASON) ? 'rbac' : 'other' };
  }
  const refusal: Decision = textAt(status, 'evaluationError')
    ? { ...failed('an authorizer failed'), hasAuthorizerFailed: true }
    : { isAllowed };
  if (valueAt(status, 'denied') === true) refusal.isDenied = true;
  if (reason.includes(ABAC_REASON)) refusal.hasAbac = true;
  return refusal;
}

function failed(failure: string): Decision {
  return { isAllowed: false, failure };
}

function attributesOf({ kind, namespace, ...rest }: Attempt): object {
  const [resource, ...group] = kind.split('.');
  // An API server takes a request for one namespace to be a request within it.
  const within = kind === 'namespaces' ? rest.name : namespace;
  return { ...rest, resource, group: group.join('.'), namespace: within };
}
