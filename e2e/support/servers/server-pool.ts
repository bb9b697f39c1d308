import { setTimeout as sleep } from 'node:timers/promises';
import { freePort } from '@/e2e/support/ports';
import { type ControlPlane, RealCluster } from './real-cluster';
import { type ApiServers, nameClusters, startControlPlane } from './real-fleet';
import { Supervisor } from './supervisor';

interface PooledServer {
  cluster: RealCluster;
  /** What etcd held, and which API groups were served, before any test had it. */
  pristine: { stored: Map<string, Buffer>; groups: string };
}

/** An API server writes these itself, and some of them only after it has become ready. */
const SERVERS_OWN = /\/kube-system\/|\/default\/kubernetes$|\/ipaddresses\/127\.96\.0\.1$/;

const AGGREGATED = 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList';
const RESET_TIMEOUT_MS = 60_000;

/** One for the whole test process. Its supervisor ends the servers when that process ends. */
let controlPlane: Promise<ControlPlane> | undefined;
const idle: PooledServer[] = [];

/**
 * API servers that look newly started, for the caller alone. `stop` hands them on to the next test
 * file of this process, which saves it their start. A server may be killed: it is then not reused.
 */
export async function borrowApiServers(names: string[]): Promise<ApiServers> {
  const plane = await (controlPlane ??= startControlPlane(new Supervisor()));
  const borrowed = await Promise.all(
    names.map(() => {
      const used = idle.pop();
      return used ? reset(used, plane) : start(plane);
    }),
  );
  const clusters = Object.fromEntries(names.map((name, at) => [name, borrowed[at]!.cluster]));
  const fleet = nameClusters(clusters, plane.ca, new Supervisor());
  return {
    ...fleet,
    async stop() {
      await fleet.stop();
      for (const server of borrowed.splice(0).filter(({ cluster }) => cluster.isRunning)) {
        server.cluster.suspend();
        idle.push(server);
      }
    },
  };
}

async function start(plane: ControlPlane): Promise<PooledServer> {
  const port = await freePort();
  const cluster = new RealCluster(`pooled-${port}`, port, plane);
  await cluster.restart();
  const stored = new Map(await plane.etcd.entriesUnder(`${cluster.etcdPrefix}/`));
  return { cluster, pristine: { stored, groups: await groupsOf(cluster) } };
}

/** Goes straight to etcd, where no finalizer or missing controller can hold a deletion up. */
async function reset(server: PooledServer, { etcd }: ControlPlane): Promise<PooledServer> {
  const { cluster, pristine } = server;
  await cluster.resume();
  const now = new Map(await etcd.entriesUnder(`${cluster.etcdPrefix}/`));
  const isResettable = (key: string): boolean => !SERVERS_OWN.test(key);
  await etcd.deleteAll(
    [...now.keys()].filter((key) => isResettable(key) && !pristine.stored.has(key)),
  );
  await etcd.putAll(
    [...pristine.stored].filter(
      ([key, value]) => isResettable(key) && !now.get(key)?.equals(value),
    ),
  );
  const deadline = Date.now() + RESET_TIMEOUT_MS;
  while ((await groupsOf(cluster)) !== pristine.groups) {
    if (Date.now() > deadline) throw new Error("An API server still serves an earlier test's CRDs");
    await sleep(25);
  }
  return server;
}

/** In both forms of discovery, which the server updates separately. */
async function groupsOf(cluster: RealCluster): Promise<string> {
  type Legacy = { groups: { name: string }[] };
  type Aggregated = { items: { metadata: { name: string } }[] };
  const headers = { accept: AGGREGATED };
  const legacy = await cluster.request<Legacy>('GET', '/apis');
  const aggregated = await cluster.request<Aggregated>('GET', '/apis', undefined, { headers });
  const groups = [...legacy.json.groups, ...aggregated.json.items.map(({ metadata }) => metadata)];
  return groups
    .map(({ name }) => name)
    .sort()
    .join();
}
