import type { Workload } from '@/lib/demo/catalogue/workloads';
import { suffixFrom } from '@/lib/demo/random';
import type { KubeObject } from '@/lib/kube/object';
import { assemble, labelsOf, nonZero, selectorOf, type Identity } from './metadata';
import { imageOf, podTemplateOf } from './pod-template';
import { claimSpecOf } from './storage';

export function revisionOf(workload: Workload): string {
  return `${workload.name}-${suffixFrom(10, imageOf(workload))}`;
}

export function buildStatefulSet(
  identity: Identity,
  workload: Workload,
  replicas: number,
): KubeObject {
  return assemble(identity, {
    metadata: { generation: 1, labels: labelsOf(workload) },
    spec: {
      replicas,
      selector: { matchLabels: selectorOf(workload) },
      template: podTemplateOf(workload),
      volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claimSpecOf(workload) }],
      serviceName: workload.name,
      podManagementPolicy: 'OrderedReady',
      updateStrategy: { type: 'RollingUpdate', rollingUpdate: { partition: 0 } },
    },
    status: {
      observedGeneration: 1,
      replicas,
      readyReplicas: replicas,
      currentReplicas: replicas,
      updatedReplicas: replicas,
      availableReplicas: replicas,
      currentRevision: revisionOf(workload),
      updateRevision: revisionOf(workload),
    },
  });
}

export function buildDaemonSet(
  identity: Identity,
  workload: Workload,
  { nodes, ready }: { nodes: number; ready: number },
): KubeObject {
  return assemble(identity, {
    metadata: { generation: 1, labels: labelsOf(workload) },
    spec: {
      selector: { matchLabels: selectorOf(workload) },
      template: podTemplateOf(workload),
      updateStrategy: { type: 'RollingUpdate', rollingUpdate: { maxUnavailable: 1, maxSurge: 0 } },
    },
    status: {
      observedGeneration: 1,
      desiredNumberScheduled: nodes,
      currentNumberScheduled: nodes,
      updatedNumberScheduled: nodes,
      numberMisscheduled: 0,
      numberReady: ready,
      ...nonZero({ numberAvailable: ready, numberUnavailable: nodes - ready }),
    },
  });
}
