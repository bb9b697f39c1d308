import { grant } from '@/e2e/support/product/team';
import type { RealCluster } from '@/e2e/support/servers/real-fleet';

/** A pod of the Deployment `web`. Every namespace has one of this name. */
export const WEB = 'web-7c9d8f6b54-bcdfg';

/** Validation refuses a loopback endpoint, so that goes straight to etcd. */
export async function addPrometheusService(
  cluster: RealCluster,
  namespace: string,
  port: number,
): Promise<void> {
  const metadata = { namespace, name: 'prometheus' };
  const labels = { 'app.kubernetes.io/name': 'prometheus' };
  await cluster.create(`/api/v1/namespaces/${namespace}/services`, {
    metadata: { ...metadata, labels },
    spec: { ports: [{ name: 'web', port: 9090 }] },
  });
  await addPod(cluster, namespace, 'prometheus');
  await cluster.request('PATCH', `/api/v1/namespaces/${namespace}/pods/prometheus/status`, {
    status: { podIP: '127.0.0.1', podIPs: [{ ip: '127.0.0.1' }] },
  });
  const addresses = [{ ip: '127.0.0.1', targetRef: { kind: 'Pod', ...metadata } }];
  await cluster.putStored(`services/endpoints/${namespace}/prometheus`, {
    apiVersion: 'v1',
    kind: 'Endpoints',
    metadata,
    subsets: [{ addresses, ports: [{ name: 'web', port, protocol: 'TCP' }] }],
  });
}

const POD_SPEC = {
  containers: [
    {
      name: 'app',
      image: 'web:2',
      resources: { requests: { cpu: '250m' }, limits: { memory: '128Mi' } },
    },
    { name: 'proxy', image: 'proxy:1', resources: { requests: { cpu: '50m' } } },
  ],
};

function addPod(cluster: RealCluster, namespace: string, name: string): Promise<unknown> {
  return cluster.create(`/api/v1/namespaces/${namespace}/pods`, {
    metadata: { name },
    spec: POD_SPEC,
  });
}

export async function addObjects(cluster: RealCluster): Promise<void> {
  for (const name of ['shop', 'other', 'shared', 'monitoring', 'a-tenant']) {
    await cluster.create('/api/v1/namespaces', { metadata: { name } });
    await addPod(cluster, name, WEB);
  }
  await addPod(cluster, 'shop', 'unscraped');
  for (const name of ['n1', 'n2']) {
    const status = { allocatable: { cpu: '4', memory: '8Gi' } };
    await cluster.create('/api/v1/nodes', { metadata: { name }, status });
  }
  const labels = { app: 'web' };
  const spec = {
    selector: { matchLabels: labels },
    template: { metadata: { labels }, spec: POD_SPEC },
  };
  const apps = '/apis/apps/v1/namespaces/shop';
  const add = (resource: string, metadata: object, rest: object = { spec }) =>
    cluster.create<{ metadata: { uid: string } }>(`${apps}/${resource}`, { metadata, ...rest });
  const ownedBy = (kind: string, { metadata: { uid } }: { metadata: { uid: string } }) => [
    { apiVersion: 'apps/v1', kind, name: 'web', uid, controller: true },
  ];
  await add('deployments', { name: 'plain' });
  await add('replicasets', {
    name: 'web-7c9d8f6b54',
    annotations: { 'deployment.kubernetes.io/revision': '4' },
    ownerReferences: ownedBy('Deployment', await add('deployments', { name: 'web' })),
  });
  await add(
    'controllerrevisions',
    {
      name: 'web-1',
      ownerReferences: ownedBy('StatefulSet', await add('statefulsets', { name: 'web' })),
    },
    { revision: 9, data: { spec } },
  );
}

export async function addUsers(cluster: RealCluster): Promise<void> {
  const reading = (group: string, resources: string[]) => ({
    apiGroups: [group],
    resources,
    verbs: ['get', 'list', 'watch'],
  });
  const give = (name: string, rules: object[], namespace?: string) =>
    grant(cluster, { subject: { kind: 'User', name }, rules, namespace });
  const objects = [reading('', ['pods', 'nodes', 'namespaces']), reading('apps', ['deployments'])];
  await give('root', [reading('*', ['*'])]);
  await give('no-usage', objects);
  await give('shop-usage', objects);
  await give('shop-usage', [reading('metrics.k8s.io', ['pods'])], 'shop');
  await give('no-pods', [reading('apps', ['deployments']), reading('metrics.k8s.io', ['pods'])]);
}
