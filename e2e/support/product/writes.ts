import { crd } from '@/e2e/support/objects';
import type { RealCluster } from '@/e2e/support/servers/real-fleet';
import type { Action, ActionTarget } from '@/lib/api/features/actions';
import type { KubeObject } from '@/lib/kube/object';
import { toYaml } from '@/lib/yaml/writer';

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

export function configMap(
  name: string,
  data: object = { level: 'info' },
  metadata: object = {},
): object {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, ...metadata }, data };
}

/** The action that applies a manifest, or these objects. */
export function apply(objects: string | object[], clusters = ['east'], more: object = {}): Action {
  const manifest = typeof objects === 'string' ? objects : objects.map(toYaml).join('---\n');
  return { type: 'apply', manifest, clusters, ...more } as Action;
}

export function clusterWide(kind: string, name: string): ActionTarget {
  return { ...target(kind, name), namespace: '' };
}
