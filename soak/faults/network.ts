import { systemClock } from '@/lib/async/clock';
import { childController } from '@/lib/async/lifetime';
import { kindDisagrees } from '@/soak/checks/coverage';
import type { SoakCluster } from '@/soak/clusters/cluster';
import { CONFIG_MAPS, KINDS } from '@/soak/kinds';
import { until } from '@/soak/until';
import type { FaultContext } from './fault';

/** A page of the long list then takes about 3 s, and etcd keeps 1 s of history at most. */
const SLOW_BYTES_PER_SECOND = 32_000;
const COMPACT_EVERY_MS = 500;

export async function cutMidObject(
  { proxy, relay, writer }: SoakCluster,
  { random }: FaultContext,
): Promise<void> {
  const before = proxy.counts.torn;
  const kind = random.pick(KINDS);
  const endsConnection = random.pick([true, false]);
  const cut = new Promise<void>((resolve) => {
    proxy.tearNextObject(random.between(10, 90) / 100, (response) => {
      // The bytes that were sent must pass through the relay first.
      setTimeout(() => {
        if (endsConnection) relay.cut();
        else response.destroy();
        resolve();
      }, 50);
    });
  });
  await until(async () => {
    await writer.put(kind, 'torn');
    return proxy.counts.torn === before && 'no watch has carried an object to tear';
  });
  await cut;
  await writer.turnOver();
}

export async function refuseConnections(
  cluster: SoakCluster,
  { cutOff }: FaultContext,
): Promise<void> {
  const { relay, writer } = cluster;
  await cutOff(cluster, () => {
    relay.condition = 'refusing';
    relay.cut();
  });
  await writer.turnOver();
  relay.condition = 'open';
}

export async function silenceLink(cluster: SoakCluster, { cutOff }: FaultContext): Promise<void> {
  const { relay } = cluster;
  await cutOff(cluster, () => {
    relay.condition = 'silent';
    relay.silence();
  });
  relay.condition = 'open';
}

/** Imitates a NAT gateway that loses its table: open connections go silent, while new ones work. */
export async function silenceSockets({ relay, writer }: SoakCluster): Promise<void> {
  relay.silence();
  await writer.turnOver();
}

/**
 * The relist after an outage must finish, and its watch must start, while the link is still slow.
 */
export async function slowLink(cluster: SoakCluster, context: FaultContext): Promise<void> {
  const { relay, proxy, etcd } = cluster;
  // A reflector whose tokens expired in an earlier fault goes straight to a streaming list.
  const signs = (): number => proxy.counts.expiredTokens + proxy.counts.streamedLists;
  const before = signs();
  const slowness = childController(context.signal);
  const compacting = (async () => {
    while (!slowness.signal.aborted) {
      await cluster.advance(1);
      const revision = await etcd.revision();
      await systemClock.sleep(COMPACT_EVERY_MS, slowness.signal);
      await etcd.compact(revision);
    }
  })();
  const syncing = (async () => {
    await context.cutOff(cluster, () => {
      relay.condition = 'refusing';
      relay.cut();
    });
    await cluster.advance(2);
    await etcd.compact();
    relay.bytesPerSecond = SLOW_BYTES_PER_SECOND;
    relay.condition = 'open';
    await until(async () => signs() === before && 'no continue token has expired');
    await until(() => kindDisagrees(context, cluster, CONFIG_MAPS, (state) => state === 'live'));
  })();
  await Promise.all([compacting, syncing.finally(() => slowness.abort())]);
  relay.bytesPerSecond = Infinity;
}
