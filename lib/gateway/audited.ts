import type { Settle } from '@/lib/actions/audit';
import { kindId } from '@/lib/kube/reference';
import { canEmbedSecrets, isSecretKind } from '@/lib/kube/secret';
import type { KubeRequest } from './request';

/** Posted, though they store nothing: `kubectl auth can-i` and `whoami`. */
export const QUESTIONS = /^selfsubject(access|rules)?reviews\.auth(orization|entication)\.k8s\.io$/;

export const VERBS: Record<string, string> = {
  GET: 'reveal',
  POST: 'create',
  PUT: 'update',
  PATCH: 'patch',
  DELETE: 'delete',
};

/** A Secret among the manifests of another object, in JSON or in a text. */
const EMBEDDED_SECRET = [
  /\bkind\\*"?: ?\\*"?Secret(?![\w-])/,
  /(?:"|\\n *)(?:data|stringData)\\*"?:/,
];
const LONGEST_MARK = 40;

/** Begins the audit entry of a request to one cluster, if it writes or may show a Secret's values. */
export function beginAudit(
  request: KubeRequest,
  cluster: string,
  embedsSecret = false,
): Settle | undefined {
  const { audit, caller, method, query, route } = request;
  if (!route.resource) return undefined;
  const { namespace, name, subresource } = route.resource;
  const kind = kindId(route.resource);
  if (method === 'GET' ? !isSecretKind(route.resource) && !embedsSecret : QUESTIONS.test(kind))
    return undefined;
  // A dry run is recorded too: its answer shows the object, and a DELETE's body can overrule it.
  const detail = [subresource, query.has('dryRun') && 'dry run'].filter(Boolean).join(', ');
  const action = VERBS[method] ?? method;
  return audit.begin(caller, { via: 'k8s', action, cluster, kind, namespace, name, detail });
}

/** A cluster's answer to a read, which is recorded as a reveal once it turns out to carry a Secret. */
export async function* auditingSecrets(
  request: KubeRequest,
  cluster: string,
  body: AsyncIterable<Buffer>,
): AsyncGenerator<Buffer> {
  const { resource } = request.route;
  if (request.method !== 'GET' || !resource || !canEmbedSecrets(resource)) return yield* body;
  let unseen = EMBEDDED_SECRET;
  let text = '';
  for await (const chunk of body) {
    if (unseen.length > 0) {
      text = text.slice(-LONGEST_MARK) + chunk.toString('latin1');
      unseen = unseen.filter((mark) => !mark.test(text));
      if (unseen.length === 0) beginAudit(request, cluster, true)?.('done');
    }
    yield chunk;
  }
}
