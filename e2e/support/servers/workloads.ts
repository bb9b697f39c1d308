import type { KubeObject, OwnerReference } from '@/lib/kube/object';
import { NODE } from './kubelet';
import type { RealCluster } from './real-fleet';

export const APPS = '/apis/apps/v1/namespaces/default';
export const CORE = '/api/v1/namespaces/default';

const HASH = '5d9c';

/** A Deployment and its ReplicaSet in a cluster without controllers. The test plays their part. */
export interface Deployed {
  /** Returns the name by which the stand-in kubelet knows its container. */
  addPod(suffix: string, status?: object): Promise<string>;
  setPod(suffix: string, status: object): Promise<void>;
  /** Reports the Deployment's latest generation as observed, with so many pods ready. */
  report(ready: number): Promise<void>;
}

export const running = (restartCount = 0): object => ({
  ready: true,
  restartCount,
  state: { running: {} },
  lastState: restartCount > 0 ? { terminated: { exitCode: 1, reason: 'Error' } } : null,
});

export const crashing = (restartCount: number): object => ({
  ready: false,
  restartCount,
  state: { waiting: { reason: 'CrashLoopBackOff' } },
  lastState: { terminated: { exitCode: 137, reason: 'OOMKilled' } },
});

function ownedBy({ apiVersion = '', kind = '', metadata }: KubeObject): OwnerReference[] {
  return [{ apiVersion, kind, name: metadata.name, uid: metadata.uid!, controller: true }];
}

export async function deploy(
  cluster: RealCluster,
  name: string,
  container: object = {},
): Promise<Deployed> {
  const labels = { app: name, 'pod-template-hash': HASH };
  const podSpec = { containers: [{ name: 'app', image: `shop/${name}:1.0.0`, ...container }] };
  const template = { metadata: { labels: { app: name } }, spec: podSpec };
  const spec = { replicas: 2, selector: { matchLabels: { app: name } }, template };
  const deployment = await cluster.create<KubeObject>(`${APPS}/deployments`, {
    metadata: { name },
    spec,
  });
  const replicaSet = await cluster.create<KubeObject>(`${APPS}/replicasets`, {
    metadata: { name: `${name}-${HASH}`, labels, ownerReferences: ownedBy(deployment) },
    spec,
  });
  const podName = (suffix: string): string => `${name}-${HASH}-${suffix}`;

  async function setStatus(path: string, status: object): Promise<void> {
    const answer = await cluster.request('PATCH', `${path}/status`, { status });
    if (answer.status !== 200) throw new Error(answer.text);
  }
  const setPod: Deployed['setPod'] = (suffix, status) =>
    setStatus(`${CORE}/pods/${podName(suffix)}`, {
      phase: 'Running',
      containerStatuses: [{ name: 'app', image: 'app', imageID: '', ...status }],
    });

  return {
    setPod,
    async addPod(suffix, status = running()) {
      await cluster.create(`${CORE}/pods`, {
        metadata: { name: podName(suffix), labels, ownerReferences: ownedBy(replicaSet) },
        spec: { ...podSpec, nodeName: NODE },
      });
      await setPod(suffix, status);
      return `default/${podName(suffix)}/app`;
    },
    async report(ready) {
      const path = `${APPS}/deployments/${name}`;
      const { json } = await cluster.request<KubeObject>('GET', path);
      await setStatus(path, {
        observedGeneration: json.metadata.generation,
        replicas: 2,
        updatedReplicas: 2,
        readyReplicas: ready,
        availableReplicas: ready,
      });
    },
  };
}
