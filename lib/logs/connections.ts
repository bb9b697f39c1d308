import { requestAs } from '@/lib/access/as-caller';
import type { Caller } from '@/lib/access/caller';
import { describeStatusFor } from '@/lib/access/cluster-view';
import { childController, onAbort } from '@/lib/async/lifetime';
import type { Fleet } from '@/lib/cache/fleet';
import type { Contact } from '@/lib/clusters/member';
import { resourcePath, type ObjectIdentity } from '@/lib/kube/reference';
import { NO_API_SERVER } from '@/lib/sources/cluster-config';
import { SourceError } from '@/lib/sources/source-error';
import { MemberClient } from '@/lib/sources/transport/client';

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
export function logOpener(fleet: Fleet, until: AbortSignal): OpenLog {
  const clients = new WeakMap<Contact, MemberClient>();

  function clientFor(cluster: string, caller: Caller): MemberClient {
    const { contact, config, credentials, status } = fleet.member(cluster);
    if (config.store) throw new SourceError('forbidden', `the cluster ${NO_API_SERVER}`);
    if (!contact || !config.connection || !credentials) {
      throw new SourceError('unreachable', `the cluster is ${describeStatusFor(caller, status)}`);
    }
    if (!clients.has(contact)) {
      const lifetime = childController(until);
      const forget = onAbort(contact.signal, () => lifetime.abort());
      onAbort(lifetime.signal, forget);
      const { endpoint, credentials: lent } = config.connection;
      clients.set(contact, new MemberClient(endpoint, lent ?? credentials, lifetime.signal));
    }
    return clients.get(contact)!;
  }

  return async (caller, { cluster, namespace, name }, query, signal) => {
    const request = {
      path: `${resourcePath(PODS, namespace, name)}/log`,
      headers: { accept: 'application/json, */*', 'accept-encoding': 'identity' },
      ...(query.follow && { silenceMs: FOLLOW_SILENCE_MS }),
      query,
      signal,
    };
    return (await requestAs(caller, fleet.member(cluster), request, clientFor(cluster, caller)))
      .body;
  };
}
