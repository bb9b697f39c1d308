import { scratchFolder } from '@/e2e/support/kubeconfigs';
import { withRealFleet } from './fleet';
import { withFleetglass } from './fleetglass';
import { REAL_FLEET, SMALL_CLUSTERS } from './generator/real/model';
import { measureIdle } from './measures/idle';
import { measureRecording } from './measures/mass-failure';
import { measureClients } from './measures/overload';
import { measurePages, measureTabs } from './measures/pages';
import { measureBadDay } from './measures/real/bad-day';
import { measureCommands } from './measures/real/commands';
import { measureOutage } from './measures/real/outage';
import { measureKubectl, measureRoutes } from './measures/real/routes';
import { checkRealObjects, measureRealMemory, measureRealSync } from './measures/real/sync';
import type { Note } from './report';

/** Each is measured on the realistic fleet as `real-STEP`, and on 300 clusters as `small-STEP`. */
const STEPS = [
  'sync',
  'memory',
  'idle',
  'routes',
  'kubectl',
  'clients',
  'pages',
  'bad-day',
  'tabs',
  'recording',
  'outage',
  'commands',
] as const;

export type Step = (typeof STEPS)[number];

export const FLEETS = {
  real: { shape: REAL_FLEET, title: 'The realistic fleet' },
  small: { shape: SMALL_CLUSTERS, title: '300 small clusters' },
};

export type FleetName = keyof typeof FLEETS;

export const partsOf = (name: FleetName): string[] => STEPS.map((step) => `${name}-${step}`);

export async function measureRealFleet(
  name: FleetName,
  wants: (step: Step) => boolean,
  note: Note,
): Promise<void> {
  const lifetime = new AbortController();
  const { folder: home } = scratchFolder(lifetime.signal);
  await withRealFleet(FLEETS[name].shape, (fleet) =>
    withFleetglass(
      fleet,
      [],
      async (fleetglass) => {
        await measureRealSync(fleet, fleetglass, note);
        if (wants('memory')) await measureRealMemory(fleetglass, note);
        if (wants('idle')) await measureIdle(fleetglass, note);
        if (wants('routes')) await measureRoutes(fleetglass, note);
        if (wants('kubectl')) await measureKubectl(fleet, fleetglass, note);
        if (wants('clients')) await measureClients(fleetglass, note);
        if (wants('pages')) await measurePages(fleetglass, note);
        if (wants('bad-day')) await measureBadDay(fleet, fleetglass, note);
        if (wants('bad-day') && wants('kubectl'))
          await measureKubectl(fleet, fleetglass, note, ' after that');
        if (wants('tabs')) await measureTabs(fleet, fleetglass, note);
        if (wants('recording')) await measureRecording(fleet, fleetglass, note);
        if (wants('outage')) await measureOutage(fleet, fleetglass, note);
        if (wants('commands')) await measureCommands(fleet, home, note);
        await checkRealObjects(fleet, fleetglass);
      },
      { HOME: home },
    ),
  ).finally(() => lifetime.abort());
}
