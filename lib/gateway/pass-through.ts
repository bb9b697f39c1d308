import { requestAs } from '@/lib/access/as-caller';
import { describeStatusFor } from '@/lib/access/cluster-view';
import { followPermission } from '@/lib/access/revocation';
import { mayHaveBeenApplied } from '@/lib/actions/refusals';
import { childController } from '@/lib/async/lifetime';
import { kindId } from '@/lib/kube/reference';
import { NO_API_SERVER } from '@/lib/sources/cluster-config';
import { toSourceError } from '@/lib/sources/source-error';
import { readBody, type ClusterResponse } from '@/lib/sources/transport/client';
import { auditingSecrets, beginAudit } from './audited';
import type { KubeRequest } from './request';
import { warningHeader, type Answer } from './wire/answer';
import { flagOf, selectedName } from './wire/read-options';
import { expired, parseVersion } from './wire/resource-version';
import type { ResourceRoute } from './wire/route';
import { StatusError } from './wire/status';
import { asCopy } from './writes/read-your-writes';
import { restoreBody } from './writes/restore';

/** An API server gives up on a request after a minute. A log or a watch may be quiet for days. */
const ANSWER_SILENCE_MS = 65_000;
const STREAM_SILENCE_MS = 7 * 24 * 3600_000;

const REQUEST_HEADERS = ['accept', 'content-type', 'if-none-match'];
const RESPONSE_HEADERS = ['content-type', 'etag', 'retry-after', 'warning', 'audit-id'];

/** Sends the request to one cluster, as the caller, and returns its answer. */
export async function passThrough(
  request: KubeRequest,
  cluster: string,
  warnings: string[] = [],
): Promise<Answer> {
  const { resource } = request.route;
  const isCopy = resource !== undefined && answersWithObject(request, resource);
  const response = await send(request, cluster, isCopy);
  if (response.status === 401) {
    await readBody(response);
    throw new StatusError(503, `"${cluster}" does not accept Fleetglass's credentials`);
  }
  const headers: Answer['headers'] = {};
  for (const name of RESPONSE_HEADERS) headers[name] = response.headers[name] ?? [];
  headers.warning = [headers.warning!, warnings.map(warningHeader)].flat();
  const answer = { status: response.status, headers, body: response.body };
  const isJson = response.headers['content-type']?.startsWith('application/json');
  if (!isCopy || !isJson || response.status >= 300) return answer;
  return { ...answer, body: await asCopy(request, resource, cluster, await readBody(response)) };
}

/**
 * Whether the answer is a single object, which then gets the same annotation and version as one
 * from the cache.
 */
function answersWithObject({ method, query }: KubeRequest, route: ResourceRoute): boolean {
  const isOne = route.name !== '' || method === 'POST';
  return (
    isOne &&
    !route.isWatch &&
    !flagOf(query, 'watch') &&
    ['', 'status', 'scale'].includes(route.subresource)
  );
}

function refusalFromStore(
  { method, route: { resource } }: KubeRequest,
  cluster: string,
): StatusError {
  const cause = `"${cluster}" ${NO_API_SERVER}`;
  if (method !== 'GET') return new StatusError(403, `${cause}, so it can only be read`);
  return resource && !resource.subresource
    ? new StatusError(404, `${cause}, and has no ${resource.resource} at ${resource.version}`)
    : new StatusError(405, `${cause}, so only its objects can be had`);
}

async function send(
  request: KubeRequest,
  cluster: string,
  wantsJson: boolean,
): Promise<ClusterResponse> {
  const { readers, caller, method, route, header } = request;
  const target = readers.clusters.get(cluster);
  const { connection, status } = target;
  if (!target.capabilities.directReads && target.catalog) throw refusalFromStore(request, cluster);
  if (!connection)
    throw new StatusError(503, `"${cluster}" is ${describeStatusFor(caller, status)}`);

  const query = new URLSearchParams(request.query);
  const version = query.get('resourceVersion') ?? '';
  const position = parseVersion(version);
  if (position && !position.upstream) throw expired(version);
  if (position?.upstream) query.set('resourceVersion', position.upstream);
  const isStream = flagOf(query, 'watch') || flagOf(query, 'follow') || route.resource?.isWatch;
  if (isStream) request.admitStream();
  const signal = isStream ? whileAllowed(request, cluster) : request.signal;

  const headers = Object.fromEntries(
    REQUEST_HEADERS.flatMap((name) => (header(name) ? [[name, header(name)!]] : [])),
  );
  if (wantsJson) {
    const forms = (headers.accept ?? '').split(',').filter((form) => form.includes('json'));
    headers.accept = forms.join(',') || 'application/json';
  }
  if (isStream) headers['accept-encoding'] = 'identity';
  const given = method === 'GET' ? undefined : await request.body();
  const destination = { cluster, isInferred: route.cluster === undefined };
  const body = given?.length
    ? restoreBody(given, headers['content-type'] ?? '', destination)
    : undefined;
  const settle = beginAudit(request, cluster);
  try {
    const response = await requestAs(caller, target, {
      method,
      query,
      headers,
      body,
      signal,
      returnsRefusals: true,
      path: `/${route.segments.map(encodeURIComponent).join('/')}`,
      silenceMs: isStream ? STREAM_SILENCE_MS : ANSWER_SILENCE_MS,
    });
    const { status: code } = response;
    if (code < 300) settle?.('done');
    else settle?.(code < 500 ? 'failed' : 'unknown', `The cluster answered HTTP ${code}.`);
    return {
      ...response,
      body: auditingSecrets(request, cluster, response.body, Boolean(isStream)),
    };
  } catch (error) {
    settle?.(mayHaveBeenApplied(error) ? 'unknown' : 'failed', toSourceError(error).message);
    const doubt = method === 'GET' ? '' : '; whether the write was made is unknown';
    throw new StatusError(503, `"${cluster}": ${toSourceError(error).message}${doubt}`);
  }
}

/** The request's signal, which also aborts when the caller may no longer have this stream. */
function whileAllowed(request: KubeRequest, cluster: string): AbortSignal {
  const { caller, route, query, signal } = request;
  if (!route.resource) return signal;
  const { subresource, namespace, name } = route.resource;
  const lifetime = childController(signal);
  const attempt = {
    cluster,
    subresource,
    namespace,
    name: name || selectedName(query),
    kind: kindId(route.resource),
    verb: subresource ? 'get' : 'watch',
  };
  followPermission(caller, attempt, () => lifetime.abort(), lifetime.signal, request.readers.clock);
  return lifetime.signal;
}
