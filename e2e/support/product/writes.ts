import { crd } from '@/e2e/support/objects';
import type { RealCluster } from '@/e2e/support/servers/real-fleet';
import type { ActionTarget } from '@/lib/api/features/actions';
import type { KubeObject } from '@/lib/kube/object';

export const WIDGETS = '/apis/example.com/v1/namespaces/default/widgets';
export const POOLS = '/apis/example.com/v1/namespaces/default/pools';

export const WIDGET_CRD = crd({ group: 'example.com', plural: 'widgets', kind: 'Widget' });

export function poolCrd({ isScalable }: { isScalable: boolean }): KubeObject {
  const scale = { specReplicasPath: '.spec.size', statusReplicasPath: '.status.size' };
  const subresources = isScalable ? { scale } : undefined;
  return crd({ group: 'example.com', plural: 'pools', kind: 'Pool', subresources });
}

/** Resolves once the cluster serves their kinds. */
export async function installCrds(cluster: RealCluster, crds: KubeObject[]): Promise<void> {
  for (const one of crds) {
    await cluster.create('/apis/apiextensions.k8s.io/v1/customresourcedefinitions', one);
  }
  await cluster.kubectl(['wait', '--for=condition=Established', 'crd', '--all']);
}

export function target(kind: string, name: string): ActionTarget {
  return { cluster: 'east', kind, namespace: 'default', name };
}

export function workload(name: string, metadata: object = {}, pod: object = {}): object {
  const labels = { app: name };
  const spec = { containers: [{ name: 'app', image: 'shop/app:1' }], ...pod };
  return {
    metadata: { name, ...metadata },
    spec: {
      replicas: 2,
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec },
    },
  };
}
