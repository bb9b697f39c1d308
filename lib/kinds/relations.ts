import type { Dependency } from '@/lib/api/features/interpreter-operations';
import { isRecord, textAt, valueAt, type KubeObject } from '@/lib/kube/object';
import { parseImage, shortVersion } from '@/lib/kube/values/image';
import { exitReason, summaryOf, type Pod } from './built-in/pod-summary';
import { CRASH_LOOP, OOM_KILLED } from './health';

/** Names one object, or selects some by their labels or by the node that they are on. */
export interface Pointer extends Dependency {
  nodeName?: string;
  isOptional?: boolean;
}

/** How a built-in kind relates to others, beyond what owner references say. */
export interface Relations {
  /** The kind of its children, which must be cached before "none" means anything. */
  makes?: string;
  /** Where the labels of its pods are. */
  podLabels?: string[];
  /** What it routes to, runs, guards or scales. */
  targets?(object: KubeObject): Pointer[];
  /** A few short facts for a summary of the object. */
  facts?(object: KubeObject): (string | false)[];
}

const TEMPLATE_LABELS = ['spec', 'template', 'metadata', 'labels'];
const POD = { apiVersion: 'v1', kind: 'Pod' };

function itemsAt(value: unknown, ...path: string[]): unknown[] {
  const items = valueAt(value, ...path);
  return Array.isArray(items) ? items : [];
}

function named(kind: string, name: string, apiVersion = 'v1'): Pointer[] {
  return name ? [{ apiVersion, kind, name }] : [];
}

function replicaFacts(object: KubeObject): string[] {
  const count = (...path: string[]): unknown => valueAt(object, ...path);
  const ready = count('status', 'readyReplicas') ?? count('status', 'numberReady') ?? 0;
  const desired = count('spec', 'replicas') ?? count('status', 'desiredNumberScheduled') ?? 0;
  const image = textAt(itemsAt(object, 'spec', 'template', 'spec', 'containers')[0], 'image');
  const revision = object.metadata.annotations?.['deployment.kubernetes.io/revision'];
  return [
    `${ready}/${desired} ready`,
    image && shortVersion(parseImage(image)),
    revision ? `revision ${revision}` : '',
  ];
}

function podFacts(object: KubeObject): (string | false)[] {
  const pod = object as Pod;
  const { ready, total, restarts, status } = summaryOf(pod);
  const { initContainerStatuses = [], containerStatuses = [] } = pod.status ?? {};
  const exits = [...initContainerStatuses, ...containerStatuses]
    .map(({ state, lastState }) => state?.terminated ?? lastState?.terminated)
    .filter((terminated) => terminated?.exitCode);
  const killed = exits.find((terminated) => terminated?.reason === OOM_KILLED);
  const exit = killed ?? exits[0];
  return [
    // Its health then names the kill, and not the back-off.
    killed && status.endsWith(CRASH_LOOP) ? status : '',
    `${ready}/${total} ready`,
    restarts > 0 && `${restarts} ${restarts === 1 ? 'restart' : 'restarts'}`,
    exit ? `last exit ${exitReason(exit)} (${exit.exitCode})` : '',
  ];
}

/** The names of the Services that an Ingress sends traffic to. */
export function backendsOf(ingress: KubeObject): string[] {
  const backends = itemsAt(ingress, 'spec', 'rules')
    .flatMap((rule) => itemsAt(rule, 'http', 'paths'))
    .map((path) => valueAt(path, 'backend'));
  const names = [valueAt(ingress, 'spec', 'defaultBackend'), ...backends].map((backend) =>
    textAt(backend, 'service', 'name'),
  );
  return [...new Set(names)].filter(Boolean);
}

const replicated = (makes: string): Relations => ({
  makes,
  podLabels: TEMPLATE_LABELS,
  facts: replicaFacts,
});

const RELATIONS: Record<string, Relations> = {
  'deployments.apps': replicated('replicasets.apps'),
  'replicasets.apps': replicated('pods'),
  'statefulsets.apps': replicated('pods'),
  'daemonsets.apps': replicated('pods'),
  replicationcontrollers: replicated('pods'),
  'cronjobs.batch': {
    makes: 'jobs.batch',
    podLabels: ['spec', 'jobTemplate', ...TEMPLATE_LABELS],
    facts: (cronJob) => [textAt(cronJob, 'spec', 'schedule')],
  },
  'jobs.batch': { makes: 'pods', podLabels: TEMPLATE_LABELS },
  pods: {
    podLabels: ['metadata', 'labels'],
    targets: (pod) => named('Node', textAt(pod, 'spec', 'nodeName')),
    facts: podFacts,
  },
  nodes: {
    targets: ({ metadata }) => [{ ...POD, nodeName: metadata.name }],
    facts: (node) => [textAt(node, 'status', 'nodeInfo', 'kubeletVersion')],
  },
  services: {
    targets(service) {
      const matchLabels = valueAt(service, 'spec', 'selector') as Record<string, string>;
      // Without a selector it selects nothing, and someone else writes its endpoints.
      const selects = isRecord(matchLabels) && Object.keys(matchLabels).length > 0;
      return selects ? [{ ...POD, labelSelector: { matchLabels } }] : [];
    },
    facts: (service) => [
      textAt(service, 'spec', 'type'),
      itemsAt(service, 'spec', 'ports')
        .map((port) => `:${valueAt(port, 'port')}`)
        .join(' '),
    ],
  },
  'ingresses.networking.k8s.io': {
    targets: (ingress) => backendsOf(ingress).flatMap((name) => named('Service', name)),
    facts: (ingress) =>
      [...new Set(itemsAt(ingress, 'spec', 'rules').map((rule) => textAt(rule, 'host')))].slice(
        0,
        3,
      ),
  },
  persistentvolumeclaims: {
    targets: (claim) => named('PersistentVolume', textAt(claim, 'spec', 'volumeName')),
    facts: (claim) => [textAt(claim, 'status', 'capacity', 'storage')],
  },
  'poddisruptionbudgets.policy': {
    targets(budget) {
      const labelSelector = valueAt(budget, 'spec', 'selector');
      return isRecord(labelSelector) ? [{ ...POD, labelSelector }] : [];
    },
  },
  'horizontalpodautoscalers.autoscaling': {
    targets(autoscaler) {
      const text = (key: string): string => textAt(autoscaler, 'spec', 'scaleTargetRef', key);
      return named(text('kind'), text('name'), text('apiVersion'));
    },
  },
};

/** Whether a spec refers to this ConfigMap or Secret, and each time with `optional: true`. */
export function isOptionalIn(object: KubeObject, { kind, name }: Dependency): boolean {
  const isOfKind = (key: string): boolean => key.toLowerCase().includes(kind.toLowerCase());
  function flagsIn(value: unknown, key: string): boolean[] {
    if (Array.isArray(value)) return value.flatMap((item) => flagsIn(item, key));
    if (!isRecord(value)) return [];
    const refers =
      (kind === 'Secret' && value.secretName === name) || (isOfKind(key) && value.name === name);
    if (refers) return [value.optional === true];
    return Object.entries(value).flatMap(([inner, member]) => flagsIn(member, inner));
  }
  const flags = flagsIn(object.spec, '');
  return flags.length > 0 && flags.every(Boolean);
}

export function relationsOf(kind: string): Relations {
  return Object.hasOwn(RELATIONS, kind) ? RELATIONS[kind]! : {};
}
