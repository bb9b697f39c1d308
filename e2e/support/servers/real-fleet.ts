import { join } from 'node:path';
import { stringify } from 'yaml';
import { type Ca, createCa } from '@/e2e/support/certificates';
import { startEtcd, type Etcd } from './etcd';
import { freePort } from '@/e2e/support/ports';
import { findPrograms } from './programs';
import { type ControlPlane, RealCluster } from './real-cluster';
import { Supervisor } from './supervisor';

export type { RealCluster };

export interface RealFleetOptions {
  clusters: string[];
  /** Each gets a token in every cluster, and no permissions. */
  users?: string[];
  /** The groups of some of those users. */
  groups?: Record<string, string[]>;
  /** kube-controller-manager's names for the controllers to run in each cluster. None by default. */
  controllers?: string[];
  /** Added to each API server's flags, such as `--watch-cache=false`. */
  apiServerFlags?: string[];
  /** Added to one API server's flags, by its cluster's name. */
  ownFlags?: Record<string, string[]>;
}

export interface RealFleet {
  /** The path of a file with one admin context for each cluster, under the cluster's name. */
  kubeconfig: string;
  /** Every cluster accepts the client certificates that it issues. */
  ca: Ca;
  etcdUrl: string;
  etcd: Etcd;
  cluster(name: string): RealCluster;
  /** Runs these of kube-controller-manager's controllers, which know the CRDs that exist by now. */
  startControllers(cluster: RealCluster, controllers: string[]): Promise<void>;
  /** Compacts etcd to its head revision. */
  compact(): Promise<void>;
  /** Ends every process and removes every file. It may be called again. */
  stop(): Promise<void>;
}

function kubeconfigOf(clusters: RealCluster[]): string {
  return stringify(
    {
      apiVersion: 'v1',
      kind: 'Config',
      'current-context': clusters[0]?.name,
      clusters: clusters.map(({ name, url, ca }) => ({
        name,
        cluster: { server: url, 'certificate-authority-data': Buffer.from(ca).toString('base64') },
      })),
      users: clusters.map(({ name, token }) => ({ name, user: { token } })),
      contexts: clusters.map(({ name }) => ({ name, context: { cluster: name, user: name } })),
    },
    // kubectl reads YAML 1.1, in which a name such as `no` needs quotes.
    { version: '1.1', lineWidth: 0 },
  );
}

async function startControllers(
  supervisor: Supervisor,
  clusters: RealCluster[],
  controllers: string[],
): Promise<void> {
  const programs = await findPrograms(['kube-controller-manager']);
  for (const cluster of clusters) {
    const flags = [
      `--kubeconfig=${supervisor.write(`controllers-${new URL(cluster.url).port}`, kubeconfigOf([cluster]))}`,
      `--controllers=${controllers.join(',')}`,
      '--leader-elect=false',
      '--secure-port=0',
    ];
    // It listens nowhere, so there is nothing to wait for; it catches up with what it finds.
    await supervisor.start(programs['kube-controller-manager'], flags, async () => true);
  }
}

/** One etcd and a kube-apiserver for each name, all on loopback, ready to answer. */
export async function startRealFleet(options: RealFleetOptions): Promise<RealFleet> {
  const { users = [], groups = {}, controllers = [], apiServerFlags = [] } = options;
  const programs = await findPrograms(['etcd', 'kube-apiserver', 'kubectl']);
  const ca = await createCa();
  const serving = await ca.issueServer(['127.0.0.1', 'localhost']);

  const supervisor = new Supervisor();
  try {
    const etcd = await startEtcd(supervisor, programs.etcd);
    const kubeconfig = join(supervisor.folder, 'kubeconfig');
    const plane: ControlPlane = {
      supervisor,
      programs,
      etcd,
      serving,
      kubeconfig,
      users,
      groups,
      apiServerFlags,
      ca: ca.cert,
    };
    const clusters: RealCluster[] = [];
    for (const name of options.clusters) {
      const flags = [...apiServerFlags, ...(options.ownFlags?.[name] ?? [])];
      clusters.push(new RealCluster(name, await freePort(), { ...plane, apiServerFlags: flags }));
    }
    supervisor.write('kubeconfig', kubeconfigOf(clusters));
    await Promise.all(clusters.map((cluster) => cluster.restart()));
    if (controllers.length > 0) await startControllers(supervisor, clusters, controllers);

    return {
      kubeconfig,
      ca,
      etcd,
      etcdUrl: etcd.url,
      cluster(name) {
        const found = clusters.find((cluster) => cluster.name === name);
        if (!found) throw new Error(`The fleet has no cluster "${name}"`);
        return found;
      },
      startControllers: (cluster, names) => startControllers(supervisor, [cluster], names),
      compact: () => etcd.compact(),
      stop: () => supervisor.stop(),
    };
  } catch (error) {
    await supervisor.stop();
    throw error;
  }
}
