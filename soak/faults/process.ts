import { setTimeout as sleep } from 'node:timers/promises';
import type { ChangeList } from '@/lib/api/features/changes';
import { expectMarked } from '@/soak/checks/coverage';
import { expectNothingLive } from '@/soak/checks/waking';
import { PODS } from '@/soak/kinds';
import type { ThreadName } from '@/soak/product/subject';
import { until } from '@/soak/until';
import type { ProductFault, Scene } from './fault';

/** Fleetglass takes a pause of more than 20 s for a suspension. */
const SHORTEST_SUSPENSION_MS = 21_000;

async function turnAllOver({ members }: Scene): Promise<void> {
  await Promise.all(members.map(({ writer }) => writer.turnOver()));
}

export async function killProduct(scene: Scene): Promise<void> {
  await scene.subject.product.stop('SIGKILL');
  await turnAllOver(scene);
  await scene.subject.startAgain();
}

export function killThread(name: ThreadName): ProductFault['onProduct'] {
  return async (scene) => {
    const { subject } = scene;
    const killed = await subject.threadsNamed(name);
    if (killed.length === 0) throw new Error(`there is no ${name} thread to kill`);
    // libsql aborts the whole process if its thread is stopped in the middle of a call.
    const way = name === 'history' ? 'crash' : scene.random.pick(['kill', 'crash'] as const);
    for (const id of killed) await subject.endThread(id, way);
    await turnAllOver(scene);
    await until(async () => {
      const running = await subject.threadsNamed(name);
      return running.every((id) => killed.includes(id)) && `the ${name} thread is not replaced`;
    });
  };
}

export async function killHistory(scene: Scene): Promise<void> {
  await killThread('history')(scene);
  const { name: cluster, writer } = scene.random.pick(scene.members);
  const name = `recorded-${scene.random.suffix(8)}`;
  await writer.put(PODS, name);
  await until(async () => {
    const { total } = await scene.subject.product.get<ChangeList>('/api/changes', {
      cluster,
      name,
    });
    return total === 0 && 'history records nothing';
  });
  await writer.delete(PODS, name);
}

/** No connection survives a sleep, and the network comes back later than the process does. */
async function withoutNetwork(scene: Scene, action: () => Promise<void>): Promise<void> {
  const { members } = scene;
  for (const { wire } of members) {
    wire.condition = 'refusing';
    wire.silence();
  }
  await turnAllOver(scene);
  await action();
  for (const member of members) await expectMarked(scene, member);
  for (const { wire } of members) wire.condition = 'open';
}

/** The questions wait in its sockets when it continues. */
export function stopProcess(scene: Scene): Promise<void> {
  const { process } = scene.subject.product;
  process.kill('SIGSTOP');
  return withoutNetwork(scene, async () => {
    await sleep(SHORTEST_SUSPENSION_MS + scene.random.between(0, 3000));
    await Promise.all([expectNothingLive(scene), sleep(200).then(() => process.kill('SIGCONT'))]);
  });
}

/** Unlike after SIGCONT, no timer is overdue, so the first request comes before any of them. */
export function sleepMachine(scene: Scene): Promise<void> {
  return withoutNetwork(scene, async () => {
    await scene.subject.skipTime(SHORTEST_SUSPENSION_MS + scene.random.between(0, 900_000));
    await expectNothingLive(scene);
  });
}
