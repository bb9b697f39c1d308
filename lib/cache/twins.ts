import type { Cluster } from '@/lib/clusters/cluster';
import type { Fleet } from './fleet';

/**
 * Returns a function that lists a cluster's twins: other contexts that lead to the same cluster. It
 * does not see later changes.
 */
export function twinFinder(fleet: Fleet): (cluster: Cluster) => Cluster[] {
  const marks = fleet.clusters.all().map((cluster) => {
    const endpoint = cluster.config.apiServer?.endpoint;
    return {
      cluster,
      fingerprint: fleet.facts.fingerprintOf(cluster.name),
      address:
        endpoint && JSON.stringify([endpoint.server, endpoint.proxyUrl, endpoint.tlsServerName]),
    };
  });
  return (cluster) => {
    const own = marks.find((mark) => mark.cluster === cluster)!;
    return marks
      .filter(({ fingerprint, address }) =>
        fingerprint && own.fingerprint
          ? fingerprint === own.fingerprint
          : address && address === own.address,
      )
      .filter((mark) => mark !== own)
      .map((mark) => mark.cluster);
  };
}

/** Whether a write to this cluster needs a typed confirmation, under whichever of its names. */
export function isProtected(cluster: Cluster, twins: Cluster[]): boolean {
  return [cluster, ...twins].some(
    ({ config: { name, labels = {}, isMarkedProtected } }) =>
      isMarkedProtected ||
      [name, ...Object.entries(labels).flat()].some((text) => /prod/i.test(text)),
  );
}
