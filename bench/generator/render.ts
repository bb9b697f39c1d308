import { DEPLOYMENTS } from '@/lib/demo/catalogue/workloads';
import { buildPod } from '@/lib/demo/objects/pod';
import { clusterName, nodeName, noise, podAt, suffix, variantOf, type FleetShape } from './model';
import { fill, hex, identify, memoized, time, uid } from './template';

const podTemplate = memoized((variant: number, isCrashing: boolean, uniqueLabels: boolean) =>
  buildPod({
    identity: identify('Pod', '~name~', '~uid~'),
    owner: identify('ReplicaSet', '~app~-~hash~', '~owner~'),
    workload: { ...DEPLOYMENTS[variant]!, name: '~app~', namespace: '~namespace~' },
    labels: {
      'pod-template-hash': '~hash~',
      ...(uniqueLabels && { 'statefulset.kubernetes.io/pod-name': '~name~' }),
    },
    placement: { node: '~node~', hostIP: '~hostIp~', podIP: '~podIp~' },
    state: isCrashing ? 'crash-back-off' : 'ready',
    since: 86_400_000,
    restarts: isCrashing ? 1 : 0,
  }),
);

/** A pod's JSON as an item of a list, which has no apiVersion or kind. */
export function renderPod(
  shape: FleetShape,
  index: number,
  generation: number,
  version: number,
): string {
  const pod = podAt(shape, index, generation);
  const { workload, node } = pod;
  const variant = variantOf(workload);
  return fill(podTemplate(variant, pod.isCrashing, !!shape.uniqueLabels), {
    namespace: pod.namespace,
    name: pod.name,
    app: pod.app,
    hash: pod.hash,
    restarts: pod.restarts,
    version,
    uid: uid(index, 1000),
    owner: uid(workload, 2000),
    node: nodeName(node),
    hostIp: `127.1.${(node >> 8) & 255}.${node & 255}`,
    podIp: `127.${2 + (index >> 16)}.${noise(index, 6) & 255}.${index & 255}`,
    volume: suffix(5, index, 3000),
    container: hex(64, index, 4000 + 64 * generation),
    image: hex(64, workload, 40_000),
    checksum: hex(64, workload, 41_000),
    created: time(pod.createdAt),
    changed: time(
      pod.createdAt + (5 + (noise(index, 7 + generation) % (20 + generation * 9000))) * 1000,
    ),
  });
}

export function renderEvent(shape: FleetShape, number: number, version: number): string {
  const index = noise(number, 8) % (shape.clusters * shape.podsPerCluster);
  const { name, namespace, node } = podAt(shape, index, 0);
  const at = time(Date.parse('2026-01-01T00:00:00Z') + number * 10);
  return JSON.stringify({
    metadata: {
      name: `${name}.${hex(8, number, 9)}${number}`,
      namespace,
      uid: uid(number, 50_000),
      resourceVersion: `${version}`,
      creationTimestamp: at,
    },
    involvedObject: { kind: 'Pod', apiVersion: 'v1', namespace, name, uid: uid(index, 1000) },
    type: 'Warning',
    reason: 'BackOff',
    count: 1,
    firstTimestamp: at,
    lastTimestamp: at,
    message: `Back-off restarting failed container in pod ${name}_${namespace}(${uid(index, 1000)})`,
    source: { component: 'kubelet', host: nodeName(node) },
  });
}

/** A ConfigMap of 1 MB whose lines are half fixed text and half random digits. */
export function renderLargeObject(cluster: number, index: number): string {
  const seed = cluster * 100_000 + index;
  const lines = Array.from({ length: 15_400 }, (_, line) => {
    return `dashboard.panels.query.target = ${hex(32, seed, 60_000 + line * 32)}`;
  });
  const metadata = {
    name: `large-${index}`,
    namespace: clusterName(cluster),
    uid: uid(seed, 55_000),
  };
  return JSON.stringify({
    metadata: { ...metadata, resourceVersion: '1' },
    data: { content: lines.join('\n') },
  });
}
