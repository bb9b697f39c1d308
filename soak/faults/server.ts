import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { kindDisagrees } from '@/soak/checks/coverage';
import { expectEqual } from '@/soak/checks/equality';
import type { SoakCluster } from '@/soak/clusters/cluster';
import type { Storm } from '@/soak/clusters/fault-proxy';
import { CRDS_PATH, CUSTOM } from '@/soak/kinds';
import { until } from '@/soak/until';
import type { ClusterFault, FaultContext } from './fault';

/**
 * More revisions than a restored cluster writes before Fleetglass reconnects. docs/reliability.md
 * says why.
 */
const LOST_REVISIONS = 300;

export async function killApiServer(cluster: SoakCluster, { cutOff }: FaultContext): Promise<void> {
  await cutOff(cluster, () => cluster.apiServer.kill());
  await restart(cluster);
}

export async function restoreEtcd(cluster: SoakCluster, context: FaultContext): Promise<void> {
  const restore = await cluster.etcd.backUp();
  await cluster.advance(LOST_REVISIONS);
  await cluster.writer.turnOver();
  await expectEqual(context, cluster);
  await context.cutOff(cluster, () => cluster.apiServer.kill());
  await restore();
  await restart(cluster);
}

async function restart({ apiServer, writer }: SoakCluster): Promise<void> {
  await apiServer.restart();
  // The API server reports ready a moment before it serves its CRDs.
  await until(async () => void (await writer.turnOver()));
}

/** Causes a real 410, by compacting away the changes since the last watch. */
export async function compactHistory(
  cluster: SoakCluster,
  { cutOff }: FaultContext,
): Promise<void> {
  const { relay, writer, etcd } = cluster;
  await cutOff(cluster, () => {
    relay.condition = 'refusing';
    relay.cut();
  });
  await writer.turnOver();
  await etcd.compact();
  relay.condition = 'open';
}

export function stormOf(status: Storm['status']): ClusterFault['onCluster'] {
  return async (cluster, { random, cutOff }) => {
    const { proxy, writer } = cluster;
    const before = proxy.counts.stormed;
    const retryAfterSeconds = status === 429 ? random.between(0, 3) : undefined;
    await cutOff(cluster, () => {
      proxy.storm = { status, retryAfterSeconds };
      proxy.endWatches();
    });
    await writer.turnOver();
    await sleep(random.between(0, 1500));
    proxy.storm = undefined;
    if (proxy.counts.stormed === before) throw new Error('the storm met no request');
  };
}

export async function expireCredentials(
  cluster: SoakCluster,
  { cutOff }: FaultContext,
): Promise<void> {
  const { proxy, writer } = cluster;
  const before = proxy.counts.unauthorized;
  await cutOff(cluster, () => {
    proxy.token = randomUUID();
    proxy.endWatches();
  });
  await until(() => proxy.counts.unauthorized === before && 'the old token was not refused');
  await writer.turnOver();
  cluster.saveToken();
}

export async function deleteCrd(cluster: SoakCluster, context: FaultContext): Promise<void> {
  const path = `${CRDS_PATH}/${CUSTOM.id}`;
  const isThere = async (): Promise<boolean> =>
    (await cluster.apiServer.request('GET', path)).status !== 404;
  await cluster.apiServer.request('DELETE', path);
  await until(async () => (await isThere()) && 'the member still has the CRD');
  await until(() => kindDisagrees(context, cluster, CUSTOM, (state) => state === 'absent'));
  await expectEqual(context, cluster, [CUSTOM]);
  await cluster.define();
}
