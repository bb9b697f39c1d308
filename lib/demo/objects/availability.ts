import type { Workload } from '@/lib/demo/catalogue/workloads';
import type { KubeObject } from '@/lib/kube/object';
import { assemble, condition, selectorOf, type Identity } from './metadata';

/** The PodDisruptionBudget of a workload whose pods are all healthy. */
export function buildBudget(
  identity: Identity,
  workload: Workload,
  { pods, minAvailable }: { pods: number; minAvailable: number },
): KubeObject {
  const disruptionsAllowed = Math.max(0, pods - minAvailable);
  const reason = disruptionsAllowed > 0 ? 'SufficientPods' : 'InsufficientPods';
  return assemble(identity, {
    metadata: { generation: 1 },
    spec: { minAvailable, selector: { matchLabels: selectorOf(workload) } },
    status: {
      disruptionsAllowed,
      observedGeneration: 1,
      expectedPods: pods,
      currentHealthy: pods,
      desiredHealthy: minAvailable,
      conditions: [
        condition('DisruptionAllowed', disruptionsAllowed > 0, identity.createdAt, { reason }),
      ],
    },
  });
}

/** The aggregated API of resource metrics, which fails from `failingSince` on. */
export function buildMetricsApi(identity: Identity, failingSince?: number): KubeObject {
  const service = { namespace: 'kube-system', name: 'metrics-server', port: 443 };
  const available =
    failingSince === undefined
      ? condition('Available', true, identity.createdAt, { reason: 'Passed' })
      : condition('Available', false, failingSince, {
          reason: 'MissingEndpoints',
          message: 'The service has no ready endpoints',
        });
  const spec = { group: 'metrics.k8s.io', version: 'v1beta1', service, versionPriority: 100 };
  const content = { spec, status: { conditions: [available] } };
  return assemble(identity, content, { statusManager: 'kube-apiserver', at: failingSince });
}
