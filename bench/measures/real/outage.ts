import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import type { RealFleet } from '@/bench/fleet';
import type { Fleetglass } from '@/bench/fleetglass';
import { seconds, type Note } from '@/bench/report';
import { timed } from '@/bench/statistics';
import { untilLive } from './sync';

const OUTAGE_MS = 20_000;

/** Every cluster resets all connections for a while, as when a VPN drops. */
export async function measureOutage(
  fleet: RealFleet,
  fleetglass: Fleetglass,
  note: Note,
): Promise<void> {
  await fleet.call('setDown', true);
  await setTimeout(OUTAGE_MS);
  const { coverage } = await fleetglass.rows({ limit: 0 });
  assert(coverage.clusters.every(({ state }) => state === 'stale'));
  const before = await fleet.call('requests');
  await fleet.call('setDown', false);
  const [, time] = await timed(() => untilLive(fleet, fleetglass));
  note('Everything live again after an outage of 20 s', seconds(time / 1000), { recovery: time });
  note('… requests meanwhile', ((await fleet.call('requests')) - before).toLocaleString('en'));
}
