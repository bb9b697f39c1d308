import { LIMITS } from '@/lib/api/limits';
import { childController } from '@/lib/async/lifetime';
import { informerDiffers, truthOf, windowDiffers } from '@/soak/checks/equality';
import type { Client } from '@/soak/clients/client';
import { Informer } from '@/soak/clients/informer';
import { Tab } from '@/soak/clients/tab';
import { CONFIG_MAPS } from '@/soak/kinds';
import type { Member } from '@/soak/members/member';
import { wholeOf } from '@/soak/stage';
import { until } from '@/soak/until';
import type { MemberFault, Scene } from './fault';

/** A few of these fill the buffers of a socket. */
const BULK = 'x'.repeat(900_000);

async function expectBlocked({ subject }: Scene, client: Client): Promise<string | false> {
  return !(await subject.isBlockedBy(client.port)) && 'the socket of a stalled reader has room';
}

/** A tab stops reading, with more snapshots due than its socket holds, and later reads on. */
export function stallBrowser({ untilClosed }: { untilClosed: boolean }): MemberFault['onMember'] {
  return async (member, scene) => {
    const { subject } = scene;
    const lifetime = childController(scene.signal);
    const requests = Array(LIMITS.subscriptionsPerStream).fill(wholeOf(CONFIG_MAPS));
    const tab = new Tab(subject.product, requests, lifetime.signal);
    tab.isStalled = true;
    void tab.run();
    await until(() => expectBlocked(scene, tab));
    await member.writer.turnOver();
    if (untilClosed) {
      await until(async () => (await subject.isBlockedBy(tab.port)) && 'a dead tab has its socket');
    }

    tab.isStalled = false;
    await member.writer.holding(async () => {
      const truth = await truthOf(member, CONFIG_MAPS);
      for (const id of requests.keys()) {
        await until(() => windowDiffers('the stalled window', tab.windows[id], truth));
      }
    });
    lifetime.abort();
  };
}

export async function stallWatch(member: Member, scene: Scene): Promise<void> {
  const { writer } = member;
  const lifetime = childController(scene.signal);
  const informer = new Informer(scene.subject.product, CONFIG_MAPS, lifetime.signal);
  informer.isStalled = true;
  void informer.run();
  await until(async () => {
    await writer.put(CONFIG_MAPS, 'bulky', {
      data: { bulk: BULK, change: scene.random.suffix(8) },
    });
    return expectBlocked(scene, informer);
  });
  await writer.delete(CONFIG_MAPS, 'bulky');
  await writer.turnOver();

  informer.isStalled = false;
  await writer.holding(async () => {
    const truth = await truthOf(member, CONFIG_MAPS);
    await until(() => informerDiffers(informer, truth));
  });
  lifetime.abort();
}
