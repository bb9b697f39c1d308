import { stringify } from 'yaml';
import { type Ca, createCa } from '@/e2e/support/certificates';
import { startEtcd, type Etcd } from './etcd';
import { freePort } from '@/e2e/support/ports';
import { findPrograms } from './programs';
import { type ApiServerOptions, type ControlPlane, RealCluster } from './real-cluster';
import { Supervisor } from './supervisor';

export type { RealCluster };

export interface RealFleetOptions extends ApiServerOptions {
  clusters: string[];
  /** kube-controller-manager's names for the controllers to run in each cluster. None by default. */
  controllers?: string[];
  /** Added to one API server's flags, by its cluster's name. */
  ownFlags?: Record<string, string[]>;
}

/** Real API servers under one kubeconfig. */
export interface ApiServers {
  /** The path of a file with one admin context for each cluster, under the cluster's name. */
  kubeconfig: string;
  /** Every cluster accepts the client certificates that it issues. */
  ca: Ca;
  cluster(name: string): RealCluster;
  /** Runs these of kube-controller-manager's controllers, which know the CRDs that exist by now. */
  startControllers(cluster: RealCluster, controllers: string[]): Promise<void>;
  /** Ends the processes and removes the files that belong to this fleet. It may be called again. */
  stop(): Promise<void>;
}

/** API servers with an etcd of their own. */
export interface RealFleet extends ApiServers {
  etcdUrl: string;
  etcd: Etcd;
  /** Compacts etcd to its head revision. */
  compact(): Promise<void>;
}

function kubeconfigOf(clusters: Record<string, RealCluster>): string {
  const all = Object.entries(clusters);
  return stringify(
    {
      apiVersion: 'v1',
      kind: 'Config',
      'current-context': all[0]?.[0],
      clusters: all.map(([name, { url, ca }]) => ({
        name,
        cluster: { server: url, 'certificate-authority-data': Buffer.from(ca).toString('base64') },
      })),
      users: all.map(([name, { token }]) => ({ name, user: { token } })),
      contexts: all.map(([name]) => ({ name, context: { cluster: name, user: name } })),
    },
    // kubectl reads YAML 1.1, in which a name such as `no` needs quotes.
    { version: '1.1', lineWidth: 0 },
  );
}

/** Starts etcd, and issues the certificates that the API servers on it will use. */
export async function startControlPlane(supervisor: Supervisor): Promise<ControlPlane> {
  const programs = await findPrograms(['etcd', 'kube-apiserver', 'kubectl']);
  const ca = await createCa();
  const serving = await ca.issueServer(['127.0.0.1', 'localhost']);
  const kubeletClient = await ca.issueClient('kube-apiserver');
  const etcd = await startEtcd(supervisor, programs.etcd);
  return { supervisor, programs, ca, serving, kubeletClient, etcd };
}

/** Gives the clusters these names. The supervisor holds their kubeconfig and their controllers. */
export function nameClusters(
  clusters: Record<string, RealCluster>,
  ca: Ca,
  supervisor: Supervisor,
): ApiServers {
  const kubeconfig = supervisor.write('kubeconfig', kubeconfigOf(clusters));
  for (const [name, cluster] of Object.entries(clusters)) cluster.useContext(name, kubeconfig);
  return {
    kubeconfig,
    ca,
    cluster(name) {
      const found = clusters[name];
      if (!found) throw new Error(`The fleet has no cluster "${name}"`);
      return found;
    },
    async startControllers(cluster, controllers) {
      const programs = await findPrograms(['kube-controller-manager']);
      const file = `controllers-${new URL(cluster.url).port}`;
      const flags = [
        `--kubeconfig=${supervisor.write(file, kubeconfigOf({ [cluster.name]: cluster }))}`,
        `--controllers=${controllers.join(',')}`,
        '--leader-elect=false',
        '--secure-port=0',
      ];
      // It listens nowhere, so there is nothing to wait for; it catches up with what it finds.
      await supervisor.start(programs['kube-controller-manager'], flags, async () => true);
    },
    stop: () => supervisor.stop(),
  };
}

/**
 * Starts one etcd and a kube-apiserver for each name, all on loopback. A test that needs no flags,
 * users or access to etcd is quicker with `borrowApiServers`.
 */
export async function startRealFleet(options: RealFleetOptions): Promise<RealFleet> {
  const supervisor = new Supervisor();
  try {
    const plane = await startControlPlane(supervisor);
    const clusters: Record<string, RealCluster> = {};
    for (const name of options.clusters) {
      const apiServerFlags = [options.apiServerFlags ?? [], options.ownFlags?.[name] ?? []].flat();
      clusters[name] = new RealCluster(name, await freePort(), plane, {
        ...options,
        apiServerFlags,
      });
    }
    const fleet = nameClusters(clusters, plane.ca, supervisor);
    await Promise.all(
      Object.values(clusters).map(async (cluster) => {
        await cluster.restart();
        if (options.controllers) await fleet.startControllers(cluster, options.controllers);
      }),
    );
    const { etcd } = plane;
    return { ...fleet, etcd, etcdUrl: etcd.url, compact: () => etcd.compact() };
  } catch (error) {
    await supervisor.stop();
    throw error;
  }
}
