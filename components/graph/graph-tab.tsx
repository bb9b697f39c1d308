import { CircleDashed, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTopic } from '@/components/data/use-stream';
import { LiveBody } from '@/components/fleet/live-body';
import { NoData } from '@/components/fleet/no-data';
import { Notice } from '@/components/ui/notice';
import { StateMessage } from '@/components/ui/state-message';
import type { Graph, GraphGroup } from '@/lib/api/features/graph';
import type { ObjectRequest } from '@/lib/api/parameters';
import { Branches, OwnerChain } from './branches';
import { NodeCard } from './node-card';

const TARGET_TITLES: Record<string, string> = {
  pods: 'Runs on',
  nodes: 'Runs',
  services: 'Sends traffic to',
  'ingresses.networking.k8s.io': 'Sends traffic to',
  persistentvolumeclaims: 'Is bound to',
};

/**
 * Shows an object's relations: what routes traffic to it, its owners and children, and its
 * dependencies.
 */
export default function GraphTab({ target }: { target: ObjectRequest }): ReactNode {
  const { value: graph, failure } = useTopic('graph', target);
  if (!graph) return <NoData noun="relations" cause={failure?.message} />;
  const isStale = graph.coverage.clusters.some(({ state }) => state === 'stale');
  return (
    <LiveBody coverage={graph.coverage} isOutdated={isStale}>
      {graph.problems.map((problem, index) => (
        <Notice key={index} icon={TriangleAlert} tone="warn">
          {problem}
        </Notice>
      ))}
      {graph.subject.presence === 'found' ? (
        <Diagram graph={graph} cluster={target.cluster} />
      ) : (
        <StateMessage icon={CircleDashed} title="This object is not in the cache">
          Relations are worked out from cached objects.
        </StateMessage>
      )}
    </LiveBody>
  );
}

function Diagram({ graph: { subject, relations }, cluster }: { graph: Graph; cluster: string }) {
  const part = (title: string, groups: GraphGroup[]) =>
    groups.length > 0 && (
      <Part title={title}>
        <Branches groups={groups} cluster={cluster} isRoot />
      </Part>
    );
  return (
    <div className="flex flex-col gap-4 px-4 py-3">
      {part('Receives traffic from', ingressesFirst(relations.front))}
      <Part title="Owners and children">
        <OwnerChain owners={relations.owners} cluster={cluster}>
          <NodeCard node={subject} cluster={cluster} isCurrent />
          <Branches groups={relations.children} cluster={cluster} />
        </OwnerChain>
      </Part>
      {part(TARGET_TITLES[subject.kind] ?? 'Applies to', relations.targets)}
      {part('Depends on', relations.dependencies)}
    </div>
  );
}

function Part({ title, children }: { title: string; children: ReactNode }) {
  return (
    <section aria-label={title}>
      <h3 className="text-xs font-medium text-faint">{title}</h3>
      {children}
    </section>
  );
}

/**
 * The server nests Ingresses under each Service. This inverts the nesting to follow the traffic:
 * each Ingress, and beneath it the Services that it routes to.
 */
function ingressesFirst(front: GraphGroup[]): GraphGroup[] {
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
