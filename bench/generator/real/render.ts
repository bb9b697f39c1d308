import { nodeName, noise, suffix, teamOf, variantOf, zoneOf } from '@/bench/generator/model';
import { fill, hex, identify, memoized, time, uid } from '@/bench/generator/template';
import { clusterProfile } from '@/lib/demo/catalogue/clusters';
import { DEPLOYMENTS, type Workload } from '@/lib/demo/catalogue/workloads';
import {
  buildDeployment,
  buildReplicaSet,
  type ReplicaSetPlan,
} from '@/lib/demo/objects/deployment';
import { buildEvent, type Report } from '@/lib/demo/objects/event';
import { assemble, labelsOf, selectorOf } from '@/lib/demo/objects/metadata';
import { buildNode, type NodePlan } from '@/lib/demo/objects/node';
import { buildPod } from '@/lib/demo/objects/pod';
import type { PodPlan, PodState } from '@/lib/demo/objects/pod-plan';
import { podTemplateOf } from '@/lib/demo/objects/pod-template';
import type { KubeObject } from '@/lib/kube/object';
import { namespaceName, podName, type Revision } from './model';

/** A time in a template that becomes the field `changed`. */
const CHANGED = 86_400_000;
/** A number in a template that becomes the field `generation` or `revision`. */
const COUNTER = -1;

const DEPLOYMENT = identify('Deployment', '~app~', '~deploymentUid~');
const REPLICA_SET = identify('ReplicaSet', '~app~-~hash~', '~replicaSetUid~');
const POD = identify('Pod', '~name~', '~uid~');

function workloadOf(variant: number): Workload {
  return { ...DEPLOYMENTS[variant]!, name: '~app~', namespace: '~namespace~', version: '~tag~' };
}

function podPlan(variant: number, state: PodState): PodPlan {
  return {
    identity: POD,
    owner: REPLICA_SET,
    workload: workloadOf(variant),
    labels: { 'pod-template-hash': '~hash~' },
    placement: { node: '~node~', hostIP: '~hostIp~', podIP: '~podIp~' },
    state,
    since: CHANGED,
    restarts: state === 'crash-back-off' ? 1 : 0,
  };
}

function replicaSetPlan(variant: number, replicas: number, ready: number): ReplicaSetPlan {
  const workload = workloadOf(variant);
  const template = podTemplateOf(workload) as { metadata: object };
  const annotations = { 'example.com/config-checksum': '~checksum~' };
  return {
    identity: REPLICA_SET,
    workload,
    template: { ...template, metadata: { ...template.metadata, annotations } },
    hash: '~hash~',
    revision: COUNTER,
    generation: COUNTER,
    pods: Array.from({ length: replicas }, (_, at) =>
      podPlan(variant, at < ready ? 'ready' : 'starting'),
    ),
  };
}

const podTemplate = memoized((variant: number, state: PodState) =>
  buildPod(podPlan(variant, state)),
);

const replicaSetTemplate = memoized((variant: number, replicas: number, ready: number) =>
  buildReplicaSet(replicaSetPlan(variant, replicas, ready), DEPLOYMENT, CHANGED),
);

const deploymentTemplate = memoized(
  (variant: number, replicas: number, ready: number, state: 'rolling' | 'complete') =>
    buildDeployment(
      {
        identity: DEPLOYMENT,
        replicas,
        generation: COUNTER,
        current: replicaSetPlan(variant, state === 'rolling' ? 1 : replicas, ready),
        previous: state === 'rolling' ? [replicaSetPlan(variant, replicas, replicas)] : [],
        progress: { state, since: CHANGED },
      },
      CHANGED,
    ),
);

const serviceTemplate = memoized((variant: number) => {
  const workload = workloadOf(variant);
  return assemble(identify('Service', '~app~', '~uid~'), {
    metadata: { labels: labelsOf({ ...workload, version: '1' }) },
    spec: {
      ports: [{ name: 'main', protocol: 'TCP', port: 80, targetPort: 'main' }],
      selector: selectorOf(workload),
      clusterIP: '~ip~',
      clusterIPs: ['~ip~'],
      type: 'ClusterIP',
      sessionAffinity: 'None',
      ipFamilies: ['IPv4'],
      ipFamilyPolicy: 'SingleStack',
      internalTrafficPolicy: 'Cluster',
    },
    status: { loadBalancer: {} },
  });
});

const REPORTS = {
  started: { type: 'Normal', reason: 'Started', message: 'Started container ~app~' },
  unready: { type: 'Warning', reason: 'Unhealthy', message: 'Readiness probe failed: status 503' },
  crashing: {
    type: 'Warning',
    reason: 'BackOff',
    message: 'Back-off restarting failed container ~app~ in pod ~name~_~namespace~(~uid~)',
  },
} satisfies Record<string, Omit<Report, 'component'>>;

export type EventKind = keyof typeof REPORTS;

const eventTemplate = memoized((kind: EventKind) =>
  buildEvent({
    identity: identify('Event', '~name~.~stamp~', '~eventUid~'),
    subject: { ...POD, apiVersion: 'v1' },
    report: { ...REPORTS[kind], component: 'kubelet' },
    count: 1,
    lastAt: 0,
  }),
);

const nodeTemplate = memoized((pool: NodePlan['pool']): KubeObject => {
  const identity = identify('Node', '~name~', '~uid~', '');
  const plan = {
    identity,
    zone: '~zone~',
    pool,
    kubeletVersion: 'v1.34.3',
    address: '~ip~',
    subnet: '127.0.0',
  };
  const node = buildNode(plan, clusterProfile(0), CHANGED);
  return { ...node, status: { ...(node.status as object), images: ['~images~'] } };
});

/** When an object last changed, and the version that it got then. */
export interface Stamp {
  version: number;
  at: number;
}

type Fields = Record<string, string | number>;

function fieldsOf(revision: Revision, { version, at }: Stamp): Fields {
  const { namespace, app, hash, tag, seed, deployment, createdAt } = revision;
  return {
    namespace,
    app,
    hash,
    tag,
    version,
    revision: revision.revision,
    generation: revision.revision,
    deploymentUid: uid(deployment, 2000),
    replicaSetUid: uid(seed, 2100),
    checksum: hex(64, seed, 41_000),
    created: time(createdAt),
    changed: time(at || createdAt + 20_000),
  };
}

const podUid = ({ seed }: Revision, pod: number): string => uid(pod, 1000 + 64 * (seed & 255));
const addressOf = (network: number, host: number): string =>
  `127.${network + (host >> 16)}.${(host >> 8) & 255}.${host & 255}`;

export function renderPod(
  revision: Revision,
  pod: { index: number; node: number; state: PodState; restarts: number },
  stamp: Stamp,
): string {
  const { index, node, state, restarts } = pod;
  const fields = fieldsOf(revision, stamp);
  fields.name = podName(revision, index);
  fields.uid = podUid(revision, index);
  fields.restarts = restarts;
  fields.node = nodeName(node);
  fields.hostIp = addressOf(1, node);
  fields.podIp = addressOf(8, index);
  fields.volume = suffix(5, index, 3000);
  fields.container = hex(64, index, 4000 + 64 * (restarts + revision.revision));
  fields.image = hex(64, revision.local * 256 + revision.revision, 40_000);
  return fill(podTemplate(variantOf(revision.local), state), fields);
}

export function renderReplicaSet(
  revision: Revision,
  replicas: number,
  ready: number,
  stamp: Stamp,
): string {
  return fill(
    replicaSetTemplate(variantOf(revision.local), replicas, ready),
    fieldsOf(revision, stamp),
  );
}

export function renderDeployment(
  revision: Revision,
  status: { replicas: number; ready: number; isRolling?: boolean; createdAt: number },
  stamp: Stamp,
): string {
  const { replicas, ready, isRolling, createdAt } = status;
  const fields = fieldsOf(revision, stamp);
  fields.created = time(createdAt);
  const state = isRolling ? 'rolling' : 'complete';
  return fill(deploymentTemplate(variantOf(revision.local), replicas, ready, state), fields);
}

export function renderService(revision: Revision): string {
  const fields = fieldsOf(revision, { version: 1, at: 0 });
  fields.uid = uid(revision.deployment, 2200);
  fields.ip = addressOf(4, revision.deployment);
  return fill(serviceTemplate(variantOf(revision.local)), fields);
}

export function renderEvent(
  revision: Revision,
  pod: number,
  kind: EventKind,
  stamp: Stamp,
): string {
  return fill(eventTemplate(kind), {
    namespace: revision.namespace,
    app: revision.app,
    name: podName(revision, pod),
    uid: podUid(revision, pod),
    stamp: hex(16, stamp.version, 9),
    eventUid: uid(stamp.version, 50_000),
    version: stamp.version,
    created: time(stamp.at),
  });
}

/** A kubelet reports the 50 largest images that it holds. */
export function renderNode(node: number, createdAt: number): string {
  const images = Array.from({ length: 50 }, (_, at) => {
    const image = noise(node, 60 + at) % 400;
    const repository = `registry.example.com/library/${suffix(9, image, 61)}`;
    const names = [`${repository}@sha256:${hex(64, image, 62)}`, `${repository}:1.${image % 30}.0`];
    return { names, sizeBytes: 1e7 + (noise(image, 63) % 5e8) };
  });
  return fill(nodeTemplate(node % 4 === 1 ? 'compute' : 'general'), {
    name: nodeName(node),
    uid: uid(node, 2300),
    zone: zoneOf(node),
    ip: addressOf(1, node),
    version: 1,
    created: time(createdAt),
    changed: time(createdAt + 60_000),
    images: '~',
  }).replace('["~"]', JSON.stringify(images));
}

export function renderNamespace(cluster: number, place: number, createdAt: number): string {
  const name = namespaceName(place);
  return JSON.stringify({
    metadata: {
      name,
      uid: uid(cluster * 10_000 + place, 2400),
      resourceVersion: '1',
      creationTimestamp: time(createdAt),
      labels: { 'kubernetes.io/metadata.name': name, team: teamOf(place) },
    },
    spec: { finalizers: ['kubernetes'] },
    status: { phase: 'Active' },
  });
}
