import type { Caller } from '@/lib/access/caller';
import { Remote } from '@/lib/actions/remote';
import { ApiError } from '@/lib/api/errors';
import type { PodTarget } from '@/lib/api/features/terminals';
import { labelSelectorText } from '@/lib/formats/label-selectors';
import { tcpPorts } from '@/lib/kube/containers';
import { listAt, textAt, valueAt, type KubeObject } from '@/lib/kube/object';
import type { StreamingServices } from '@/lib/streaming/services';
import { choosePod } from '@/lib/streaming/targets';

/** Where a forward's connection goes. */
export interface Backend {
  pod: string;
  port: number;
}

interface Search {
  services: StreamingServices;
  caller: Caller;
  target: PodTarget;
  port: number;
  signal: AbortSignal;
}

function isReady(pod: KubeObject): boolean {
  const ready = listAt(pod, 'status', 'conditions').find((one) => textAt(one, 'type') === 'Ready');
  return !pod.metadata.deletionTimestamp && textAt(ready, 'status') === 'True';
}

/** A Service's selector, and the port of its pods. Throws if it has no such port, or selects no pods. */
function routeOf(service: KubeObject, port: number): { labels: object; target: number | string } {
  const ports = tcpPorts(service);
  const found = ports.find((one) => one.port === port);
  if (!found) {
    const others = ports.map((one) => one.port).join(', ') || 'none';
    throw new ApiError('bad-request', `The Service has no TCP port ${port}. It has ${others}.`);
  }
  const labels = valueAt(service, 'spec', 'selector');
  if (labels && Object.keys(labels).length > 0) return { labels, target: found.target };
  throw new ApiError(
    'bad-request',
    'The Service has no selector, so it has no pods to forward to.',
  );
}

/**
 * The pod that a connection should reach now, checked against the cluster. It stays the `current` one
 * for as long as that is ready, so that a client's connections reach the same replica.
 */
export async function findBackend(search: Search, current: string): Promise<Backend> {
  const { services, caller, target, port, signal } = search;
  const remote = new Remote(caller, services.fleet.clusters.get(target.cluster), signal);
  if (target.kind === 'pods') {
    // A pod that is not ready is often the very one to look at.
    const phase = textAt(await remote.get(target), 'status', 'phase');
    if (phase === 'Running') return { pod: target.name, port };
    throw new ApiError('conflict', `The pod is ${phase || 'not started'}.`);
  }

  const [object, known] = await Promise.all([
    remote.get(target),
    current && remote.find({ ...target, kind: 'pods', name: current }),
  ]);
  const route = target.kind === 'services' ? routeOf(object, port) : undefined;
  const portIn = (pod: KubeObject): number | undefined => {
    const wanted = route?.target ?? port;
    return typeof wanted === 'number'
      ? wanted
      : tcpPorts(pod).find(({ name }) => name === wanted)?.port;
  };
  const fits = (pod: KubeObject): boolean =>
    isReady(pod) &&
    portIn(pod) !== undefined &&
    Object.entries(route?.labels ?? {}).every(
      ([key, value]) => pod.metadata.labels?.[key] === value,
    );
  const labelSelector = route && labelSelectorText({ matchLabels: route.labels });
  const wanted =
    typeof route?.target === 'string' ? `ready pod with the port ${route.target}` : 'ready pod';
  const pod =
    known && fits(known)
      ? known
      : await choosePod(services, caller, target, { labelSelector, fits, wanted }, signal);
  return { pod: pod.metadata.name, port: portIn(pod)! };
}
