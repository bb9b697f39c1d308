import type { Settle } from '@/lib/actions/audit';
import { kindId } from '@/lib/kube/reference';
import { canEmbedSecrets, isSecretKind } from '@/lib/kube/secrets/secret';
import { isSecretManifest, mentionsSecret } from '@/lib/kube/secrets/secret-manifest';
import type { KubeRequest } from './request';
import { ObjectCutter } from './wire/object-cutter';

/** These are created by a POST but store nothing: `kubectl auth can-i` and `whoami`. */
export const SELF_REVIEWS =
  /^selfsubject(access|rules)?reviews\.auth(orization|entication)\.k8s\.io$/;

export const VERBS: Record<string, string> = {
  GET: 'reveal',
  POST: 'create',
  PUT: 'update',
  PATCH: 'patch',
  DELETE: 'delete',
};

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
  if (method === 'GET' ? !isSecretKind(route.resource) && !embedsSecret : SELF_REVIEWS.test(kind))
    return undefined;
  // A dry run is recorded too: its answer shows the object, and a DELETE's body can overrule it.
  const detail = [subresource, query.has('dryRun') && 'dry run'].filter(Boolean).join(', ');
  const action = VERBS[method] ?? method;
  return audit.begin(caller, { via: 'k8s', action, cluster, kind, namespace, name, detail });
}

/**
 * Passes on a cluster's answer to a read, and records a reveal once it turns out to carry a Secret.
 */
export async function* auditingSecrets(
  request: KubeRequest,
  cluster: string,
  body: AsyncIterable<Buffer>,
  isStream: boolean,
): AsyncGenerator<Buffer> {
  const { resource } = request.route;
  if (request.method !== 'GET' || !resource || !canEmbedSecrets(resource)) return yield* body;
  const cutter = new ObjectCutter(!resource.name && !isStream);
  let isRecorded = false;
  const record = (parts: Buffer[]): void => {
    isRecorded = parts.some((part) => mentionsSecret(part) && isSecretManifest(part.toString()));
    if (isRecorded) beginAudit(request, cluster, true)?.('done');
  };
  try {
    for await (const chunk of body) {
      if (!isRecorded) record(cutter.push(chunk));
      yield chunk;
    }
  } finally {
    // A client that leaves in the middle of an object has already received its beginning.
    if (!isRecorded) record([cutter.rest()]);
  }
}
