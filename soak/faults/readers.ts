import { LIMITS } from '@/lib/api/limits';
import { childController } from '@/lib/async/lifetime';
import { informerDiffers, listFrom, windowDiffers } from '@/soak/checks/equality';
import type { Client } from '@/soak/clients/client';
import { Informer } from '@/soak/clients/informer';
import { Tab } from '@/soak/clients/tab';
import type { SoakCluster } from '@/soak/clusters/cluster';
import { CONFIG_MAPS } from '@/soak/kinds';
import { wholeOf } from '@/soak/testbed';
import { until } from '@/soak/until';
import type { ClusterFault, FaultContext } from './fault';

/** A few of these fill the buffers of a socket. */
const BULK = 'x'.repeat(900_000);

async function expectBlocked(
  { fleetglass }: FaultContext,
  client: Client,
): Promise<string | false> {
  return !(await fleetglass.isBlockedBy(client.port)) && 'the socket of a stalled reader has room';
}

/**
 * A tab stops reading while more snapshots are due than its socket can buffer, and later resumes.
 */
export function stallBrowser({ untilClosed }: { untilClosed: boolean }): ClusterFault['onCluster'] {
  return async (cluster, context) => {
    const { fleetglass } = context;
    const lifetime = childController(context.signal);
    const requests = Array(LIMITS.subscriptionsPerStream).fill(wholeOf(CONFIG_MAPS));
    const tab = new Tab(fleetglass.product, requests, lifetime.signal);
    tab.isStalled = true;
    void tab.run();
    await until(() => expectBlocked(context, tab));
    await cluster.writer.turnOver();
    if (untilClosed) {
      await until(
        async () => (await fleetglass.isBlockedBy(tab.port)) && 'a dead tab has its socket',
      );
    }

    tab.isStalled = false;
    await cluster.writer.holding(async () => {
      const listed = await listFrom(cluster, CONFIG_MAPS);
      for (const id of requests.keys()) {
        await until(() => windowDiffers('the stalled window', tab.windows[id], listed));
      }
    });
    lifetime.abort();
  };
}

export async function stallWatch(cluster: SoakCluster, context: FaultContext): Promise<void> {
  const { writer } = cluster;
  const lifetime = childController(context.signal);
  const informer = new Informer(context.fleetglass.product, CONFIG_MAPS, lifetime.signal);
  informer.isStalled = true;
  void informer.run();
  await until(async () => {
    await writer.put(CONFIG_MAPS, 'bulky', {
      data: { bulk: BULK, change: context.random.suffix(8) },
    });
    return expectBlocked(context, informer);
  });
  await writer.delete(CONFIG_MAPS, 'bulky');
  await writer.turnOver();

  informer.isStalled = false;
  await writer.holding(async () => {
    const listed = await listFrom(cluster, CONFIG_MAPS);
    await until(() => informerDiffers(informer, listed));
  });
  lifetime.abort();
}
