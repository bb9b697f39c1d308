import { systemClock } from '@/lib/async/clock';
import { childController } from '@/lib/async/lifetime';
import { kindDisagrees } from '@/soak/checks/coverage';
import { CONFIG_MAPS, KINDS } from '@/soak/kinds';
import type { Member } from '@/soak/members/member';
import { until } from '@/soak/until';
import type { Scene } from './fault';

/** A page of the long list then takes about 3 s, and etcd keeps 1 s of history at most. */
const SLOW_BYTES_PER_SECOND = 32_000;
const COMPACT_EVERY_MS = 500;

export async function cutMidObject(
  { front, wire, writer }: Member,
  { random }: Scene,
): Promise<void> {
  const before = front.counts.torn;
  const kind = random.pick(KINDS);
  const endsConnection = random.pick([true, false]);
  const cut = new Promise<void>((resolve) => {
    front.tearNextObject(random.between(10, 90) / 100, (response) => {
      // The part that was sent must first have passed the wire.
      setTimeout(() => {
        if (endsConnection) wire.cut();
        else response.destroy();
        resolve();
      }, 50);
    });
  });
  await until(async () => {
    await writer.put(kind, 'torn');
    return front.counts.torn === before && 'no watch has carried an object to tear';
  });
  await cut;
  await writer.turnOver();
}

export async function refuseConnections(member: Member, { cutOff }: Scene): Promise<void> {
  const { wire, writer } = member;
  await cutOff(member, () => {
    wire.condition = 'refusing';
    wire.cut();
  });
  await writer.turnOver();
  wire.condition = 'open';
}

export async function silenceLink(member: Member, { cutOff }: Scene): Promise<void> {
  const { wire } = member;
  await cutOff(member, () => {
    wire.condition = 'silent';
    wire.silence();
  });
  wire.condition = 'open';
}

/** As when a NAT gateway forgets its table: new connections work, so nothing else gives it away. */
export async function silenceSockets({ wire, writer }: Member): Promise<void> {
  wire.silence();
  await writer.turnOver();
}

/** The list that follows an outage must end, and be followed, while the link is still slow. */
export async function slowLink(member: Member, scene: Scene): Promise<void> {
  const { wire, front, etcd } = member;
  // A reflector whose tokens expired in an earlier fault goes straight to a streaming list.
  const signs = (): number => front.counts.expiredTokens + front.counts.streamedLists;
  const before = signs();
  const slowness = childController(scene.signal);
  const compacting = (async () => {
    while (!slowness.signal.aborted) {
      await member.advance(1);
      const revision = await etcd.revision();
      await systemClock.sleep(COMPACT_EVERY_MS, slowness.signal);
      await etcd.compact(revision);
    }
  })();
  const syncing = (async () => {
    await scene.cutOff(member, () => {
      wire.condition = 'refusing';
      wire.cut();
    });
    await member.advance(2);
    await etcd.compact();
    wire.bytesPerSecond = SLOW_BYTES_PER_SECOND;
    wire.condition = 'open';
    await until(async () => signs() === before && 'no continue token has expired');
    await until(() => kindDisagrees(scene, member, CONFIG_MAPS, (state) => state === 'live'));
  })();
  await Promise.all([compacting, syncing.finally(() => slowness.abort())]);
  wire.bytesPerSecond = Infinity;
}
