import type { RealNode } from './real-node';

/** Creates a pod with one container, `app`, and waits until it is ready. */
export async function runPod(node: RealNode, name: string, container: object = {}): Promise<void> {
  const containers = [{ name: 'app', image: node.images.busybox, ...container }];
  const spec = { terminationGracePeriodSeconds: 0, containers };
  await create(node, { apiVersion: 'v1', kind: 'Pod', metadata: { name }, spec });
  await node.kubectl(['wait', `pod/${name}`, '--for=condition=Ready', '--timeout=90s']);
}

/** The same for a Deployment, whose pods have the label `app` with its name. */
export async function runDeployment(
  node: RealNode,
  name: string,
  replicas: number,
  container: object = {},
): Promise<void> {
  const labels = { app: name };
  const containers = [{ name: 'app', image: node.images.busybox, ...container }];
  const template = { metadata: { labels }, spec: { terminationGracePeriodSeconds: 1, containers } };
  const spec = { replicas, selector: { matchLabels: labels }, template };
  await create(node, { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name }, spec });
  await node.kubectl(['rollout', 'status', `deployment/${name}`, '--timeout=400s']);
}

function create(node: RealNode, object: object): Promise<string> {
  return node.kubectl(['create', '--filename=-'], JSON.stringify(object));
}

/** The command lines of a container's live processes. */
export async function processesIn(node: RealNode, pod: string): Promise<string> {
  const lines = (await node.kubectl(['exec', pod, '--', 'ps', '-o', 'stat,args'])).split('\n');
  return lines.filter((line) => !line.startsWith('Z')).join('\n');
}

export async function deleteWorkloads(node: RealNode): Promise<void> {
  await node.kubectl([
    'delete',
    'deployments,services,poddisruptionbudgets',
    '--selector=!provider',
  ]);
  await node.kubectl(['delete', 'pods', '--all']);
}
