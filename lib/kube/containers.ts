import { listAt, textAt, valueAt, type KubeObject } from './object';

const DEFAULT_CONTAINER = 'kubectl.kubernetes.io/default-container';

/** A pod's three lists of containers, each with the list of their statuses. */
const LISTS = {
  containers: 'containerStatuses',
  initContainers: 'initContainerStatuses',
  ephemeralContainers: 'ephemeralContainerStatuses',
};

export interface PodContainer {
  name: string;
  spec: unknown;
  /** Undefined until the kubelet reports on it. */
  status: unknown;
  isRunning: boolean;
}

/** Every container of a pod, with the default one first, as kubectl chooses it. */
export function podContainers(pod: KubeObject): PodContainer[] {
  const all = Object.entries(LISTS).flatMap(([specs, statuses]) =>
    listAt(pod, 'spec', specs).map((spec): PodContainer => {
      const name = textAt(spec, 'name');
      const status = listAt(pod, 'status', statuses).find((one) => textAt(one, 'name') === name);
      return { name, spec, status, isRunning: Boolean(valueAt(status, 'state', 'running')) };
    }),
  );
  const preferred = textAt(pod, 'metadata', 'annotations', DEFAULT_CONTAINER);
  return all.sort(
    (left, right) => Number(right.name === preferred) - Number(left.name === preferred),
  );
}

export function runningContainers(pod: KubeObject): string[] {
  return podContainers(pod).flatMap(({ name, isRunning }) => (isRunning ? name : []));
}

/** The spec of a workload's pod template, or else the object's own. */
export function podSpecOf(object: KubeObject): unknown {
  return valueAt(object, 'spec', 'template', 'spec') ?? object.spec;
}

export interface TcpPort {
  port: number;
  /** Empty if it has none. */
  name: string;
  /** A Service's `targetPort`, which may be a name. For a container, the port itself. */
  target: number | string;
}

/** The TCP ports that a Service, a pod or a pod template declares. */
export function tcpPorts(object: KubeObject): TcpPort[] {
  const spec = podSpecOf(object);
  return [spec, ...listAt(spec, 'containers'), ...listAt(spec, 'initContainers')]
    .flatMap((holder) => listAt(holder, 'ports'))
    .filter((one) => ['', 'TCP'].includes(textAt(one, 'protocol')))
    .map((one) => {
      const port = Number(valueAt(one, 'containerPort') ?? valueAt(one, 'port'));
      const target = textAt(one, 'targetPort') || Number(valueAt(one, 'targetPort')) || port;
      return { port, name: textAt(one, 'name'), target };
    });
}
