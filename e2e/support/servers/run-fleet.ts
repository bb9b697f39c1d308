import { copyFile, mkdir, rm } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { findPrograms } from './programs';
import { type RealCluster, startRealFleet } from './real-fleet';

const CLUSTERS = ['east', 'west'];
const KUBECONFIG = resolve('.fleet/kubeconfig');

const CONTROLLERS = [
  'deployment',
  'replicaset',
  'statefulset',
  'job',
  'cronjob',
  'garbagecollector',
  'namespace',
];

function deployment(name: string, image: string, replicas: number): object {
  const labels = { app: name };
  return {
    metadata: { name, labels },
    spec: {
      replicas,
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers: [{ name, image }] } },
    },
  };
}

/** The same names in every cluster, at a different release and size in each. */
async function addSamples(cluster: RealCluster, index: number): Promise<void> {
  const core = '/api/v1/namespaces/shop';
  const deployments = '/apis/apps/v1/namespaces/shop/deployments';
  await cluster.create('/api/v1/namespaces', { metadata: { name: 'shop' } });
  await cluster.create(deployments, deployment('cart', `cart:1.${index}`, 2 + index));
  await cluster.create(deployments, deployment('web', 'nginx:1.27', 2));
  await cluster.create(`${core}/services`, {
    metadata: { name: 'web' },
    spec: { selector: { app: 'web' }, ports: [{ port: 80 }] },
  });
  await cluster.create(`${core}/configmaps`, {
    metadata: { name: 'settings' },
    data: { region: cluster.name },
  });
}

console.log(`Starting the clusters ${CLUSTERS.join(' and ')}…`);
const fleet = await startRealFleet({ clusters: CLUSTERS, controllers: CONTROLLERS });

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  process.on(signal, async () => {
    await Promise.all([fleet.stop(), rm(KUBECONFIG, { force: true })]);
    process.exit(0);
  });
}

await Promise.all(CLUSTERS.map((name, index) => addSamples(fleet.cluster(name), index)));
await mkdir(dirname(KUBECONFIG), { recursive: true });
await copyFile(fleet.kubeconfig, KUBECONFIG);

const { kubectl } = await findPrograms(['kubectl']);
console.log(`
The fleet is up. It has no nodes, so its pods stay Pending. In another terminal:

  npm start -- --kubeconfig ${KUBECONFIG}
  ${kubectl} --kubeconfig ${KUBECONFIG} --context ${CLUSTERS[0]} -n shop scale deployment cart --replicas 5

Ctrl-C ends it and discards its objects.`);
