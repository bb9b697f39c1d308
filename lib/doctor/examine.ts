import { textAt, valueAt } from '@/lib/kube/object';
import { reviewAccess } from '@/lib/sources/api-server/access-review';
import type { ClusterConfig, UserInfo } from '@/lib/sources/cluster-config';
import { toSourceError } from '@/lib/sources/source-error';
import type { ClusterClient } from '@/lib/sources/transport/client';
import { adviceFor, adviceInCluster } from './advice';
import type { Need } from './needs';

export interface Lack {
  need: Need;
  /** The namespaces, of those that were tried, in which it is allowed. */
  allowedIn: string[];
}

export type Finding = { config: ClusterConfig } & (
  | { failure: string; advice: string }
  | {
      failure?: undefined;
      version: string;
      /** Undefined before Kubernetes 1.27, which has no SelfSubjectReview. */
      identity: UserInfo | undefined;
      lacks: Lack[];
      /** One need for each kind that the cluster does not serve. */
      unserved: Need[];
      /** Why permissions could not be checked. */
      reviewFailure: string | undefined;
    }
);

const SILENCE_MS = 10_000;
const ANONYMOUS = 'system:anonymous';

/** It only sends reviews and reads discovery. Nothing is listed and nothing is stored. */
export async function examine(
  config: ClusterConfig,
  connect: (apiServer: NonNullable<ClusterConfig['apiServer']>) => ClusterClient,
  needs: Need[],
  signal: AbortSignal,
): Promise<Finding> {
  const { apiServer, problem, origin } = config;
  if (!apiServer)
    return { config, failure: problem ?? '', advice: `Correct or remove it in ${origin}.` };
  const client = connect(apiServer);
  try {
    const version = await versionOf(client, signal);
    const identity = await whoAmI(client, signal);
    const namespaces = [
      ...new Set([apiServer.namespace ?? 'default', ...(config.namespaces ?? [])]),
    ];
    const absent = await unservedOf(client, needs, signal);
    const unserved = absent.filter(({ isOptional }) => !isOptional);
    const served = needs.filter(({ kind }) => !absent.some((one) => one.kind === kind));
    const { lacks, reviewFailure } = await lacksOf(client, served, namespaces, signal);
    if (reviewFailure && identity?.user === ANONYMOUS) {
      const advice = `Check the context's user in ${origin}: no token or certificate of it was taken.`;
      return { config, failure: `the cluster takes you for ${ANONYMOUS}`, advice };
    }
    return { config, version, identity, unserved, lacks, reviewFailure };
  } catch (error) {
    const failure = toSourceError(error);
    const advice =
      origin === 'in-cluster' ? adviceInCluster(failure) : adviceFor(failure, apiServer);
    return { config, failure: failure.message, advice };
  }
}

async function versionOf(client: ClusterClient, signal: AbortSignal): Promise<string> {
  const get = (path: string): Promise<unknown> =>
    client.json({ path, signal, silenceMs: SILENCE_MS });
  // A server may hide its version, but one without /api is not an API server.
  const version = await get('/version').catch((error: unknown) => {
    if (!['forbidden', 'not-found'].includes(toSourceError(error).code)) throw error;
    return get('/api');
  });
  return textAt(version, 'gitVersion');
}

async function whoAmI(client: ClusterClient, signal: AbortSignal): Promise<UserInfo | undefined> {
  for (const apiVersion of ['authentication.k8s.io/v1', 'authentication.k8s.io/v1beta1']) {
    try {
      const review = await client.json({
        method: 'POST',
        path: `/apis/${apiVersion}/selfsubjectreviews`,
        signal,
        headers: { 'content-type': 'application/json' },
        silenceMs: SILENCE_MS,
        body: JSON.stringify({ apiVersion, kind: 'SelfSubjectReview' }),
      });
      const info = valueAt(review, 'status', 'userInfo');
      return {
        user: textAt(info, 'username'),
        groups: [valueAt(info, 'groups') ?? []].flat().map(String),
      };
    } catch (error) {
      const { code, status, message } = toSourceError(error);
      if (code === 'unauthorized' || status === undefined) throw error;
      if (message.includes(`"${ANONYMOUS}"`)) return { user: ANONYMOUS, groups: [] };
    }
  }
  return undefined;
}

async function unservedOf(
  client: ClusterClient,
  needs: Need[],
  signal: AbortSignal,
): Promise<Need[]> {
  const unserved: Need[] = [];
  for (const need of new Map(needs.map((one) => [one.kind, one])).values()) {
    if (!need.addOn) continue;
    const { group, version, resource } = need.addOn;
    const isServed = await client
      .json({ path: `/apis/${group}/${version}`, signal, silenceMs: SILENCE_MS })
      .then(
        (list) =>
          [valueAt(list, 'resources')].flat().some((one) => textAt(one, 'name') === resource),
        (error: unknown) => toSourceError(error).code !== 'not-found',
      );
    if (!isServed) unserved.push(need);
  }
  return unserved;
}

async function lacksOf(
  client: ClusterClient,
  needs: Need[],
  namespaces: string[],
  signal: AbortSignal,
): Promise<{ lacks: Lack[]; reviewFailure: string | undefined }> {
  let reviewFailure: string | undefined;
  const isRefused = async (
    { verb, kind, subresource }: Need,
    namespace?: string,
  ): Promise<boolean> => {
    const decision = await reviewAccess(
      client,
      undefined,
      { verb, kind, subresource, namespace },
      signal,
    );
    reviewFailure ??= decision.failure;
    return !decision.isAllowed && !decision.failure;
  };
  const lacks = needs.map(async (need): Promise<Lack[]> => {
    if (!(await isRefused(need))) return [];
    const allowedIn: string[] = [];
    for (const namespace of need.isNamespaced ? namespaces : []) {
      if (!(await isRefused(need, namespace))) allowedIn.push(namespace);
    }
    return [{ need, allowedIn }];
  });
  return { lacks: (await Promise.all(lacks)).flat(), reviewFailure };
}
