import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import type { RealFleet } from '@/bench/fleet';
import type { Fleetglass } from '@/bench/fleetglass';
import { countsOf } from '@/bench/generator/real/model';
import { clusterName, noise } from '@/bench/generator/model';
import { processorMs } from '@/bench/processor';
import { megabytes, seconds, type Note } from '@/bench/report';
import { SETTLE_MS } from '@/bench/statistics';
import type { CacheReport } from '@/lib/api/features/cache';
import { DEFAULT_KINDS } from '@/lib/clusters/default-kinds';
import type { KubeObject } from '@/lib/kube/object';

const POLL_MS = 500;
const SAMPLED_OBJECTS = 30;

/** What an operator needs first. */
const ESSENTIAL = ['pods', 'nodes', 'deployments', 'statefulsets', 'daemonsets', 'events'];

const resourceOf = (kind: string): string => kind.split('.')[0]!;

/** Resolves once these resources are live in every cluster. Asking this way favours no kind. */
export async function untilLive(
  { shape }: RealFleet,
  fleetglass: Fleetglass,
  resources = DEFAULT_KINDS.map(({ resource }) => resource),
): Promise<CacheReport> {
  for (; ; await setTimeout(POLL_MS)) {
    const report = await fleetglass.get<CacheReport>('/api/cache');
    const live = report.items.filter(
      ({ kind, state }) => state === 'live' && resources.includes(resourceOf(kind)),
    );
    if (live.length === shape.clusters * resources.length) return report;
  }
}

/** Times the first sync from the start of the process, and checks what it brought. */
export async function measureRealSync(
  fleet: RealFleet,
  fleetglass: Fleetglass,
  note: Note,
): Promise<void> {
  const elapsed = (): number => (performance.now() - fleetglass.startedAt) / 1000;
  const generatorBefore = processorMs(fleet.generatorPid);
  await untilLive(fleet, fleetglass, ESSENTIAL);
  note('Pods, Nodes, workloads and warnings all in', seconds(elapsed()), {
    essentialSync: elapsed(),
  });
  const { items } = await untilLive(fleet, fleetglass);
  note('Everything in', seconds(elapsed()), { wholeSync: elapsed() });
  note('… processor time of the command', seconds(processorMs(fleetglass.process.pid!) / 1000));
  note(
    '… and of the generator',
    seconds((processorMs(fleet.generatorPid) - generatorBefore) / 1000),
  );
  const counts = countsOf(fleet.shape);
  for (const { kind, objects } of items) assert.equal(objects, counts[resourceOf(kind)] ?? 0, kind);
}

export async function measureRealMemory(fleetglass: Fleetglass, note: Note): Promise<void> {
  await setTimeout(SETTLE_MS);
  const memory = fleetglass.residentBytes();
  note('Memory', megabytes(memory), { memory });
}

/** Checks that objects of each kind come back exactly as their clusters have them. */
export async function checkRealObjects(
  { shape, call }: RealFleet,
  fleetglass: Fleetglass,
): Promise<void> {
  for (const [kind, count] of Object.entries(countsOf(shape))) {
    for (let sample = 0; sample < SAMPLED_OBJECTS; sample++) {
      const cluster = noise(sample, 31) % shape.clusters;
      const sent = JSON.parse(
        await call('item', cluster, kind, noise(sample, 32) % count),
      ) as KubeObject;
      const { namespace = '', name } = sent.metadata;
      const request = { kind, cluster: clusterName(cluster), namespace, name };
      const { object } = await fleetglass.get<{ object: KubeObject }>('/api/object', request);
      assert.deepEqual(object, { apiVersion: object.apiVersion, kind: object.kind, ...sent });
    }
  }
}
