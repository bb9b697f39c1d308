import { requestAs } from '@/lib/access/as-caller';
import type { Caller } from '@/lib/access/caller';
import { describeStatusFor } from '@/lib/access/cluster-view';
import { demand, EVERYTHING } from '@/lib/access/scope';
import {
  coverageOf,
  isCurrent,
  type ClusterCoverage,
  type Coverage,
  provesAbsence,
  isSyncing,
} from '@/lib/api/coverage';
import { ApiError } from '@/lib/api/errors';
import type { KindInfo } from '@/lib/api/features/fleet';
import { LIMITS } from '@/lib/api/limits';
import type { ObjectRequest } from '@/lib/api/parameters';
import type { Cluster } from '@/lib/clusters/cluster';
import { newStatus, type Status, LIVE } from '@/lib/clusters/status';
import { isKubeObject } from '@/lib/kube/object';
import {
  apiVersionOf,
  resourcePath,
  type ObjectIdentity,
  type ServedResource,
} from '@/lib/kube/reference';
import { holdsSecret, isSecretKind } from '@/lib/kube/secrets/secret';
import type { Services, Call } from '@/lib/operations/operation';
import type { ReadTarget } from '@/lib/query/cache-reader';
import type { Readers } from '@/lib/query/readers';
import { readPart } from '@/lib/scatter/scatter-gather';
import { withoutSecretsInJson } from '@/lib/sources/api-server/secret-summary';
import { toApiError } from '@/lib/sources/source-error';
import { parseAnswer, readBody as readAnswer } from '@/lib/sources/transport/client';
import { readBody } from '@/lib/storage/bodies/block';
import { keyLayout } from '@/lib/storage/key-layout';

const CONNECT_TIMEOUT_MS = 3000;

export const OBJECT_PARTS = {
  find: readPart(async ({ kind, ...identity }: ObjectRequest, _, { readers }: Services) =>
    lookUp(readers, await readers.findKind(kind), identity),
  ),
};

/**
 * The answer of `/api/object` as JSON text, in which the object has the very bytes that its cluster
 * sent. It comes from the cache if that is current, else from the cluster, else from the stale cache.
 */
export async function readObject(
  request: ObjectRequest,
  call: Call<typeof OBJECT_PARTS>,
  { readers }: Services,
): Promise<string> {
  const { caller } = call;
  const { cluster, name } = request;
  const target = readers.clusters.get(cluster);
  await readers.waitUntil(() => target.status.state !== 'syncing', CONNECT_TIMEOUT_MS);
  const info = await readers.findKind(request.kind);
  const { namespaced } = target.catalog?.resources.get(info.id) ?? info;
  if (namespaced && !request.namespace) {
    throw new ApiError('bad-request', `namespace is required: ${info.id} are namespaced.`);
  }
  const identity = { cluster, namespace: namespaced ? request.namespace : '', name };
  const { namespace } = identity;
  await demand(caller.permissions, cluster, { verb: 'get', kind: info.id, namespace, name });

  const cached =
    fromCache(readers, info, identity) ?? (await fromShards(call, target, info, identity));
  const useCache = cached && (isCurrent(cached.status.state) || !target.connection?.client);
  const { json, status } = useCache
    ? cached
    : await fromApiServer(readers, caller, target, info, identity).catch((error: ApiError) => {
        if (cached && error.code === 'unavailable') return cached;
        throw error;
      });
  const storageKey = keyLayout(info).keyOf(identity);
  const scope = caller.permissions.of(info.id, {
    clusters: [cluster],
    namespaces: [namespace],
    verb: 'get',
    name,
  });
  const coverage = scope.qualify(coverageOf([{ name: cluster, ...status }]));
  return `${JSON.stringify({ cluster, storageKey, coverage }).slice(0, -1)},"object":${json}}`;
}

interface Found {
  json: string;
  status: Status;
}

async function fromShards(
  { ask, caller }: Call<typeof OBJECT_PARTS>,
  cluster: Cluster,
  info: KindInfo,
  identity: ObjectIdentity,
): Promise<Found | undefined> {
  const results = await ask.find({ ...identity, kind: info.id }, caller);
  const found = results.parts.find((part) => part.found)?.found;
  if (found || cluster.capabilities.directReads) return found;
  throw refusalOf(info, identity, results.cover((part) => part.coverage).clusters[0]!);
}

/** The caller's permission to get the object has been checked by now, and no list is needed for it. */
function targetOf(kind: KindInfo, cluster: string, namespaces: string[] = []): ReadTarget {
  return { kind, clusters: [cluster], namespaces, scope: EVERYTHING, withOtherShards: true };
}

function fromCache(readers: Readers, info: KindInfo, identity: ObjectIdentity): Found | undefined {
  const { cluster } = identity;
  // Of a Secret that came from an API server, the cache has only a summary.
  if (isSecretKind(info) && !readers.clusters.get(cluster).capabilities.wholeSecrets)
    return undefined;
  const reader = readers.open(targetOf(info, cluster));
  const slot = reader.find(identity);
  const projection = reader.projectionOf(cluster);
  if (slot === undefined || !projection) return undefined;
  const { name, unselectedKinds, ...status } = reader.objectCoverage().clusters[0]!;
  return { json: withType(readBody(reader.body(slot)), projection.served), status };
}

/** Where there is no API server to ask, the kind is cached for the sake of this one object. */
async function lookUp(
  readers: Readers,
  info: KindInfo,
  identity: ObjectIdentity,
): Promise<{ found?: Found; coverage?: Coverage }> {
  const { cluster, namespace } = identity;
  if (readers.clusters.get(cluster).capabilities.directReads)
    return { found: fromCache(readers, info, identity) };
  const target = targetOf(info, cluster, namespace ? [namespace] : []);
  readers.start(target);
  const reader = readers.open(target);
  const isListed = (): boolean => reader.hasList(cluster) || !isSyncing(reader.objectCoverage());
  await readers.waitUntil(isListed, CONNECT_TIMEOUT_MS);
  return { found: fromCache(readers, info, identity), coverage: reader.objectCoverage() };
}

function refusalOf({ id }: KindInfo, { name }: ObjectIdentity, line: ClusterCoverage): ApiError {
  const where = `In cluster "${line.name}"`;
  return provesAbsence(line)
    ? new ApiError('not-found', `${where}: ${id} "${name}" not found.`)
    : new ApiError('unavailable', `${where}, ${id} are ${line.state}: ${line.message}.`);
}

/** The items of a list of a built-in kind lack the two fields that a GET has. */
function withType(json: string, served: ServedResource): string {
  const { apiVersion, kind } = JSON.parse(json) as Record<string, unknown>;
  const missing = JSON.stringify({
    kind: kind === undefined ? served.kind : undefined,
    apiVersion: apiVersion === undefined ? apiVersionOf(served) : undefined,
  });
  return missing === '{}' ? json : `${missing.slice(0, -1)},${json.slice(1)}`;
}

async function fromApiServer(
  { clock }: Readers,
  caller: Caller,
  cluster: Cluster,
  info: KindInfo,
  identity: ObjectIdentity,
): Promise<Found> {
  const { connection, status } = cluster;
  const where = `cluster "${cluster.name}"`;
  if (!connection)
    throw new ApiError('unavailable', `The ${where} is ${describeStatusFor(caller, status)}.`);
  const served = connection.catalog.resources.get(info.id);
  if (!served) throw new ApiError('not-found', `The ${where} does not serve ${info.id}.`);

  const path = resourcePath(served, identity.namespace, identity.name);
  try {
    const bytes = await readAnswer(
      await requestAs(caller, cluster, { path, signal: connection.signal }),
    );
    if (bytes.length > LIMITS.objectBytes) {
      throw new ApiError('too-large', 'The object is over the limit of 16 MiB.');
    }
    const object = parseAnswer(bytes);
    if (!isKubeObject(object)) throw new Error('the answer is not a Kubernetes object');
    const json = `${holdsSecret(object) ? withoutSecretsInJson(bytes) : bytes}`.trim();
    return { json, status: newStatus(LIVE, clock) };
  } catch (error) {
    if (error instanceof ApiError) throw error;
    throw toApiError(error, `In ${where}`);
  }
}
