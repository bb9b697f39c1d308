import { DEPLOYMENTS } from '@/lib/demo/catalogue/workloads';
import { buildPod } from '@/lib/demo/objects/pod';
import { clusterName, nodeName, noise, podAt, suffix, type FleetShape } from './model';

const HEX = Array.from({ length: 65536 }, (_, value) => value.toString(16).padStart(4, '0'));

function hex(length: number, seed: number, salt: number): string {
  let text = '';
  for (let at = 0; at < length; at += 4) text += HEX[noise(seed, salt + at) & 0xffff];
  return text;
}

function uid(seed: number, salt: number): string {
  const digits = hex(32, seed, salt);
  const middle = `${digits.slice(8, 12)}-${digits.slice(12, 16)}-${digits.slice(16, 20)}`;
  return `${digits.slice(0, 8)}-${middle}-${digits.slice(20)}`;
}

const time = (milliseconds: number): string =>
  `${new Date(milliseconds).toISOString().slice(0, 19)}Z`;

/**
 * Alternating literal text and field names. Filling a template is fifty times quicker than building
 * a pod.
 */
type Template = string[];

function templateOf(shapeIndex: number, isCrashing: boolean, uniqueLabels: boolean): Template {
  const identify = (kind: string, name: string, id: string) => {
    return { apiVersion: 'apps/v1', kind, namespace: '~namespace~', name, uid: id, createdAt: 0 };
  };
  const { apiVersion, kind, ...pod } = buildPod({
    identity: identify('Pod', '~name~', '~uid~'),
    owner: identify('ReplicaSet', '~app~-~hash~', '~owner~'),
    workload: { ...DEPLOYMENTS[shapeIndex]!, name: '~app~', namespace: '~namespace~' },
    labels: {
      'pod-template-hash': '~hash~',
      ...(uniqueLabels && { 'statefulset.kubernetes.io/pod-name': '~name~' }),
    },
    placement: { node: '~node~', hostIP: '~hostIp~', podIP: '~podIp~' },
    state: isCrashing ? 'crash-back-off' : 'ready',
    since: 86_400_000,
    restarts: isCrashing ? 1 : 0,
  });
  // An API server writes a pod's managedFields last.
  const { managedFields, ...metadata } = { managedFields: [], ...pod.metadata };
  const versioned = { ...metadata, resourceVersion: '~version~', managedFields };
  return JSON.stringify({ ...pod, metadata: versioned })
    .replace(/"restartCount":\d+/, '"restartCount":~restarts~')
    .replace(/kube-api-access-\w{5}/g, 'kube-api-access-~volume~')
    .replace(/containerd:\/\/\w{64}/g, 'containerd://~container~')
    .replace(/sha256:\w{64}/g, 'sha256:~image~')
    .replace(/"[0-9a-f]{64}"/g, '"~checksum~"')
    .replace(/1970-01-01T00:00:00Z/g, '~created~')
    .replace(/19\d\d-\d\d-\d\dT[\d:]+Z/g, '~changed~')
    .split('~');
}

const templates = new Map<string, Template>();

/** A pod's JSON as an item of a list, which has no apiVersion or kind. */
export function renderPod(
  shape: FleetShape,
  index: number,
  generation: number,
  version: number,
): string {
  const pod = podAt(shape, index, generation);
  const { workload, node } = pod;
  const shapeIndex = noise(workload, 5) % DEPLOYMENTS.length;
  const key = `${shapeIndex} ${pod.isCrashing}`;
  let template = templates.get(key);
  if (!template)
    templates.set(key, (template = templateOf(shapeIndex, pod.isCrashing, !!shape.uniqueLabels)));

  const fields: Record<string, string | number> = {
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
  };
  const parts = template.slice();
  for (let at = 1; at < parts.length; at += 2) parts[at] = `${fields[parts[at]!]}`;
  return parts.join('');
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
