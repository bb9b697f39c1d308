import { LRUCache } from 'lru-cache';
import { locate } from './reads/get';
import { openRead } from './reads/selection';
import type { KubeRequest } from './request';
import { selectedName } from './wire/read-options';
import type { ResourceRoute } from './wire/route';
import { StatusError } from './wire/status';

/**
 * Some kubectl commands make several requests and assume that all reach one cluster. On the fleet
 * they would do harm or mislead. kubectl names its command in a header, so they can be stopped.
 */
const HAZARDS: Record<string, (method: string, route: ResourceRoute) => string | false> = {
  'kubectl replace': (method) => method === 'DELETE' && 'it could not create the object again',
  'kubectl apply': (method) => method === 'DELETE' && 'it could not create the object again',
  'kubectl drain': () => "it would evict other clusters' pods from nodes of the same name",
  'kubectl logs': picksPod,
  'kubectl exec': picksPod,
  'kubectl attach': picksPod,
  'kubectl port-forward': picksPod,
};

/** Given a workload or a Service, these commands read it and then list pods by its selector. */
function picksPod(_: string, { resource }: ResourceRoute): string | false {
  return resource !== 'pods' && "it might pick another cluster's pod";
}

/**
 * These commands watch an object by its name, and would mistake a namesake in another cluster for
 * it.
 */
const FOLLOWERS = ['kubectl wait', 'kubectl rollout status'];

export async function refuseHazard(request: KubeRequest, route: ResourceRoute): Promise<void> {
  const command = request.header('kubectl-command') ?? '';
  const hazard = Object.hasOwn(HAZARDS, command) && HAZARDS[command]!(request.method, route);
  if (hazard)
    throw new StatusError(
      405,
      `${command} needs one cluster, since ${hazard}; choose one with --context`,
    );

  const name = selectedName(request.query);
  if (!name || !FOLLOWERS.includes(command)) return;
  try {
    await locate(request, await openRead(request, { ...route, name }, 'get'));
  } catch (error) {
    // It is valid to wait for an object that does not exist yet, or that one may list but not get.
    if (!(error instanceof StatusError) || ![403, 404].includes(error.code)) throw error;
  }
}

const MOST_SESSIONS = 1000;

/**
 * `kubectl describe` gets an object, and then lists its pods, endpoints and events. Those lists
 * must come from that object's cluster. Each run of kubectl names itself in a header.
 */
export class DescribeSessions {
  private readonly clusters = new LRUCache<string, string>({ max: MOST_SESSIONS });

  /** The one cluster that must answer this request to the fleet, if there is one. */
  async clusterFor(request: KubeRequest, route: ResourceRoute): Promise<string | undefined> {
    const { header, caller, method } = request;
    const session = header('kubectl-session');
    if (!session || header('kubectl-command') !== 'kubectl describe' || method !== 'GET')
      return undefined;
    const key = `${caller.id} ${session.slice(0, 64)}`;
    if (!route.name) return this.clusters.get(key);
    const { cached } = await locate(request, await openRead(request, route, 'get'));
    this.clusters.set(key, cached.cluster);
    return undefined;
  }
}
