import { requestAs } from '@/lib/access/as-caller';
import type { Caller } from '@/lib/access/caller';
import { describeStatusFor } from '@/lib/access/cluster-view';
import { childController, onAbort } from '@/lib/async/lifetime';
import type { Connection } from '@/lib/clusters/backend';
import { resourcePath, type ObjectIdentity } from '@/lib/kube/reference';
import type { Readers } from '@/lib/query/readers';
import { NO_API_SERVER } from '@/lib/sources/cluster-config';
import { SourceError } from '@/lib/sources/source-error';
import { ClusterClient } from '@/lib/sources/transport/client';

const PODS = { group: '', version: 'v1', resource: 'pods', kind: 'Pod', namespaced: true };

/** A quiet container is no fault. After this long its log is merely opened again. */
const FOLLOW_SILENCE_MS = 300_000;

/** Asks for a pod's log, with the parameters of `PodLogOptions`. */
export type OpenLog = (
  caller: Caller,
  pod: ObjectIdentity,
  query: Record<string, string>,
  signal: AbortSignal,
) => Promise<AsyncIterable<Buffer>>;

/**
 * The one way by which log requests leave. Its connections are its own and end with the signal, so
 * a log that floods or stalls takes no stream and no flow-control window from a watch or a probe.
 */
export function logOpener(readers: Readers, until: AbortSignal): OpenLog {
  const clients = new WeakMap<Connection, ClusterClient>();

  function clientFor(cluster: string, caller: Caller): ClusterClient {
    const { connection, capabilities, status } = readers.clusters.get(cluster);
    if (!capabilities.logs) throw new SourceError('forbidden', `the cluster ${NO_API_SERVER}`);
    if (!connection?.openClient) {
      throw new SourceError('unreachable', `the cluster is ${describeStatusFor(caller, status)}`);
    }
    if (!clients.has(connection)) {
      const lifetime = childController(until);
      const forget = onAbort(connection.signal, () => lifetime.abort());
      onAbort(lifetime.signal, forget);
      clients.set(connection, connection.openClient(lifetime.signal));
    }
    return clients.get(connection)!;
  }

  return async (caller, { cluster, namespace, name }, query, signal) => {
    const request = {
      path: `${resourcePath(PODS, namespace, name)}/log`,
      headers: { accept: 'application/json, */*', 'accept-encoding': 'identity' },
      ...(query.follow && { silenceMs: FOLLOW_SILENCE_MS }),
      query,
      signal,
    };
    return (
      await requestAs(caller, readers.clusters.get(cluster), request, clientFor(cluster, caller))
    ).body;
  };
}
