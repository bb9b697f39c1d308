import { crd } from '@/e2e/support/objects';
import type { SimulatedCluster } from '@/lib/demo/simulator';
import type { KubeObject, OwnerReference } from '@/lib/kube/object';
import { BELL_DEFINITION, BELLS, bell, SOURCE_LABEL, TYPES_ANNOTATION } from './event-sources';
import { pod, type Seeds } from './site';

/** Markup, a terminal's bell and a right-to-left override. */
export const TRAP = '<img src=x data-trap>\x07\u202egnp.exe';
export const TRAP_AS_SHOWN = '<img src=x data-trap>␇\\u202egnp.exe';

const LONG = 'reconciliation'.repeat(4);

const LONG_CLUSTER = `arn:aws:eks:eu-west-1:111122223333:cluster/${LONG}`;
export const NAMESPACE = `ledger-${LONG}`;
export const WORKLOAD = `${TRAP}-${LONG}-${LONG}`;
const POD = `${WORKLOAD}-5d9c-0`;

const MESSAGE = `${TRAP} ${LONG.repeat(4)}`;
const LABELS = { app: 'ledger', [`${LONG}.example.com/owner`]: TRAP };

function ownedBy({ apiVersion = '', kind = '', metadata }: KubeObject): OwnerReference[] {
  return [{ apiVersion, kind, name: metadata.name, uid: metadata.uid!, controller: true }];
}

export function workload(tag: string): KubeObject {
  const containers = [{ name: 'app', image: `registry.example.com/${LONG}/${TRAP}:${tag}` }];
  const failure = { type: 'Available', status: 'False', reason: TRAP, message: MESSAGE };
  return {
    metadata: { name: WORKLOAD, namespace: NAMESPACE, labels: LABELS, annotations: { MESSAGE } },
    spec: {
      replicas: 1,
      selector: { matchLabels: { app: 'ledger' } },
      template: { metadata: { labels: LABELS }, spec: { containers } },
    },
    status: { replicas: 1, conditions: [failure] },
  };
}

function fill(cluster: SimulatedCluster, tag: string): void {
  const deployment = cluster.put('deployments.apps', workload(tag));
  const metadata = { namespace: NAMESPACE, labels: { ...LABELS, 'pod-template-hash': '5d9c' } };
  const replicaSet = cluster.put('replicasets.apps', {
    metadata: { ...metadata, name: `${WORKLOAD}-5d9c`, ownerReferences: ownedBy(deployment) },
    spec: deployment.spec,
  });
  const crashing = pod(POD, { ...metadata, crashing: true, restarts: 12_345 });
  crashing.metadata.ownerReferences = ownedBy(replicaSet);
  const { uid } = cluster.put('pods', crashing).metadata;
  cluster.put('events', {
    metadata: { name: 'warning', namespace: NAMESPACE },
    involvedObject: { kind: 'Pod', namespace: NAMESPACE, name: POD, uid },
    type: 'Warning',
    reason: TRAP,
    message: MESSAGE,
    lastTimestamp: new Date().toISOString(),
  });

  const definitions = 'customresourcedefinitions.apiextensions.k8s.io';
  const emitted = { type: `${TRAP}.${LONG}`, description: MESSAGE };
  cluster.put(definitions, {
    ...BELL_DEFINITION,
    metadata: {
      name: BELLS,
      labels: { [SOURCE_LABEL]: 'true' },
      annotations: { [TYPES_ANNOTATION]: JSON.stringify([emitted]) },
    },
  });
  cluster.put(BELLS, bell(WORKLOAD, emitted));
  const group = `${LONG}.example.com`;
  cluster.put(definitions, crd({ group, plural: `${LONG}s`, kind: `R${LONG}`, version: tag }));
}

/** Very long names, text with markup and control characters, and clusters that fail. */
export const AWKWARD_FLEET: Seeds = {
  [LONG_CLUSTER]: (cluster) => fill(cluster, 'v1'),
  [TRAP]: (cluster) => fill(cluster, 'v2'),
  down: (cluster) => cluster.goDown(),
  locked: (cluster) =>
    cluster.intercept(({ kindId }) => (kindId === 'pods' ? { status: 403 } : undefined)),
};
