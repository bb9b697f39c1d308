import { setTimeout as sleep } from 'node:timers/promises';
import type { ChangeList } from '@/lib/api/features/changes';
import { expectMarked } from '@/soak/checks/coverage';
import { expectNothingLive } from '@/soak/checks/waking';
import { PODS } from '@/soak/kinds';
import type { ThreadName } from '@/soak/product/fleetglass';
import { until } from '@/soak/until';
import type { ProductFault, FaultContext } from './fault';

/** Fleetglass treats a pause of more than 20 s as a suspension. */
const SHORTEST_SUSPENSION_MS = 21_000;

async function turnAllOver({ clusters }: FaultContext): Promise<void> {
  await Promise.all(clusters.map(({ writer }) => writer.turnOver()));
}

export async function killProduct(context: FaultContext): Promise<void> {
  await context.fleetglass.product.stop('SIGKILL');
  await turnAllOver(context);
  await context.fleetglass.startAgain();
}

export function killThread(name: ThreadName): ProductFault['onProduct'] {
  return async (context) => {
    const { fleetglass } = context;
    const killed = await fleetglass.threadsNamed(name);
    if (killed.length === 0) throw new Error(`there is no ${name} thread to kill`);
    // libsql aborts the whole process if its thread is stopped in the middle of a call.
    const way = name === 'history' ? 'crash' : context.random.pick(['kill', 'crash'] as const);
    for (const id of killed) await fleetglass.endThread(id, way);
    await turnAllOver(context);
    await until(async () => {
      const running = await fleetglass.threadsNamed(name);
      return running.every((id) => killed.includes(id)) && `the ${name} thread is not replaced`;
    });
  };
}

export async function killHistory(context: FaultContext): Promise<void> {
  await killThread('history')(context);
  const { name: cluster, writer } = context.random.pick(context.clusters);
  const name = `recorded-${context.random.suffix(8)}`;
  await writer.put(PODS, name);
  await until(async () => {
    const { total } = await context.fleetglass.product.get<ChangeList>('/api/changes', {
      cluster,
      name,
    });
    return total === 0 && 'history records nothing';
  });
  await writer.delete(PODS, name);
}

/** No connection survives a sleep, and the network comes back later than the process does. */
async function withoutNetwork(context: FaultContext, action: () => Promise<void>): Promise<void> {
  const { clusters } = context;
  for (const { relay } of clusters) {
    relay.condition = 'refusing';
    relay.silence();
  }
  await turnAllOver(context);
  await action();
  for (const cluster of clusters) await expectMarked(context, cluster);
  for (const { relay } of clusters) relay.condition = 'open';
}

/**
 * Queries are sent during the pause, so they are waiting in its sockets when the process continues.
 */
export function stopProcess(context: FaultContext): Promise<void> {
  const { process } = context.fleetglass.product;
  process.kill('SIGSTOP');
  return withoutNetwork(context, async () => {
    await sleep(SHORTEST_SUSPENSION_MS + context.random.between(0, 3000));
    await Promise.all([expectNothingLive(context), sleep(200).then(() => process.kill('SIGCONT'))]);
  });
}

/**
 * Unlike after SIGCONT, no timer is overdue, so the first request arrives before any timer fires.
 */
export function sleepMachine(context: FaultContext): Promise<void> {
  return withoutNetwork(context, async () => {
    await context.fleetglass.skipTime(SHORTEST_SUSPENSION_MS + context.random.between(0, 900_000));
    await expectNothingLive(context);
  });
}
