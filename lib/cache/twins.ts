import type { Cluster } from '@/lib/clusters/cluster';
import type { Fleet } from './fleet';

/** Returns a function that gives the other members which are the same cluster as one, for now. */
export function twinFinder(fleet: Fleet): (member: Cluster) => Cluster[] {
  const marks = fleet.clusters.all().map((member) => {
    const endpoint = member.config.apiServer?.endpoint;
    return {
      member,
      fingerprint: fleet.facts.fingerprintOf(member.name),
      address:
        endpoint && JSON.stringify([endpoint.server, endpoint.proxyUrl, endpoint.tlsServerName]),
    };
  });
  return (member) => {
    const own = marks.find((mark) => mark.member === member)!;
    return marks
      .filter(({ fingerprint, address }) =>
        fingerprint && own.fingerprint
          ? fingerprint === own.fingerprint
          : address && address === own.address,
      )
      .filter((mark) => mark !== own)
      .map((mark) => mark.member);
  };
}
