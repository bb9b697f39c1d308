import type { Cluster } from '@/lib/clusters/cluster';
import { NO_API_SERVER } from '@/lib/sources/cluster-config';
import { NO_CREDENTIALS, SourceError } from '@/lib/sources/source-error';
import type {
  ClusterClient,
  ClusterRequest,
  ClusterResponse,
} from '@/lib/sources/transport/client';
import type { Caller } from './caller';
import { describeStatusFor } from './cluster-view';
import { userInfoIn } from './user';

/** The request never left, so it cannot have had an effect. */
export class NotSentError extends SourceError {}

/**
 * The only way to send a request to a cluster on a caller's behalf. A user is impersonated, so the
 * cluster decides, and its audit log names them. Pass `client` to use separate connections.
 */
export async function requestAs(
  caller: Caller,
  { config, capabilities, connection, status }: Cluster,
  request: ClusterRequest,
  client: ClusterClient | undefined = connection?.client,
): Promise<ClusterResponse> {
  if (!capabilities.directReads)
    throw new NotSentError('forbidden', `the cluster ${NO_API_SERVER}`);
  if (!client) {
    throw new NotSentError('unreachable', `the cluster is ${describeStatusFor(caller, status)}`);
  }
  const as = caller.user && userInfoIn(config, caller.user);
  return client.request({ ...request, as }).catch((error: unknown) => {
    const isOwn = error instanceof SourceError && error.code === 'unauthorized';
    throw isOwn && !caller.isAdmin
      ? new SourceError(error.code, NO_CREDENTIALS, { status: error.status })
      : error;
  });
}
