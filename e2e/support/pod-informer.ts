import type { InterceptRule } from '@/lib/demo/server/api-server';
import type { SimulatedCluster } from '@/lib/demo/simulator';
import { eventually, MemoryFleet, simulate } from './memory-fleet';
import { pod } from './objects';

/** A fleet of the one cluster "a", whose pods have these names and are being watched. */
export async function watchingPods(names: string[]) {
  const cluster = simulate('a');
  for (const name of names) cluster.put('pods', pod(name));
  const local = new MemoryFleet([cluster]);
  await eventually(() => cluster.openWatches('pods')).toBe(1);
  await eventually(() => local.states('pods')).toEqual(['live']);
  return { cluster, local };
}

/** The cluster's logged requests for pods whose query is wanted. */
export const requestsFor = (
  { requests }: SimulatedCluster,
  wanted: (query: URLSearchParams) => boolean,
) => requests.filter(({ path, query }) => path.endsWith('/pods') && wanted(query));

export const lists = (cluster: SimulatedCluster) =>
  requestsFor(cluster, (query) => query.get('limit') === '500');

/** A rule for `intercept` that applies only to this verb on pods. */
export const onPods =
  (verb: string, fault: InterceptRule): InterceptRule =>
  (request) =>
    request.kindId === 'pods' && request.verb === verb ? fault(request) : undefined;
