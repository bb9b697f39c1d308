import type { GraphGroup } from '@/lib/api/features/graph';

/**
 * The server nests Ingresses under each Service. This inverts the nesting to follow the traffic:
 * each Ingress, and beneath it the Services that it routes to.
 */
export function ingressesFirst(front: GraphGroup[]): GraphGroup[] {
  const [services] = front;
  const routed = services?.nodes.filter(({ groups }) => groups.length > 0) ?? [];
  const first = routed[0]?.groups[0];
  if (!services || !first) return front;

  const before = routed.flatMap((service) =>
    service.groups.flatMap(({ nodes }) => nodes.map((ingress) => ({ ingress, service }))),
  );
  const ingresses = new Map(before.map(({ ingress }) => [ingress.name, ingress]));
  const nodes = [...ingresses.values()].map((ingress) => {
    const behind = before
      .filter((pair) => pair.ingress.name === ingress.name)
      .map(({ service }) => ({ ...service, groups: [] }));
    return { ...ingress, groups: [{ ...services, total: behind.length, nodes: behind }] };
  });
  const unrouted = {
    ...services,
    total: services.total - routed.length,
    nodes: services.nodes.filter((service) => !routed.includes(service)),
  };
  const entrances = { ...first, total: Math.max(first.total, nodes.length), nodes };
  return unrouted.total > 0 ? [entrances, unrouted] : [entrances];
}
