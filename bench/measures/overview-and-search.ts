import assert from 'node:assert/strict';
import type { GeneratedFleet } from '@/bench/fleet';
import type { Fleetglass } from '@/bench/fleetglass';
import { appName, nodeName, noise, podAt, suffix, type ModelPod } from '@/bench/generator/model';
import { milliseconds, type Note } from '@/bench/report';
import { percentile, timed } from '@/bench/statistics';
import type { Overview } from '@/lib/api/features/overview';
import type { SearchAnswer } from '@/lib/api/features/search';

const OVERVIEWS = 60;
const SEARCHES = 120;

interface Sample {
  pod: ModelPod;
  uid: string;
  ip: string;
}

/** Each function returns a search term that must find the sample pod. */
const WORDS: Record<string, (sample: Sample) => string> = {
  name: ({ pod }) => pod.name,
  'part of a name': ({ pod }) => pod.name.slice(-5),
  label: ({ pod }) => `pod-template-hash=${pod.hash}`,
  node: ({ pod }) => nodeName(pod.node),
  uid: ({ uid }) => uid,
  IP: ({ ip }) => ip,
};

/** The overview and search, over HTTP, on a fleet whose pods have not changed yet. */
export async function measureOverviewAndSearch(
  fleet: GeneratedFleet,
  fleetglass: Fleetglass,
  note: Note,
): Promise<void> {
  const noteTimes = (row: string, times: number[]): void => {
    const insight = percentile(times, 0.95);
    const median = milliseconds(percentile(times, 0.5));
    note(`${row}, median and p95`, `${median}, ${milliseconds(insight)}`, { insight });
  };

  const crashing: string[] = [];
  for (let index = 0; index < fleet.pods; index++) {
    const { isCrashing, app } = podAt(fleet.shape, index, 0);
    if (isCrashing) crashing.push(app);
  }
  const overviewTimes = [];
  for (let round = 0; round < OVERVIEWS; round++) {
    const [overview, time] = await timed(() => fleetglass.get<Overview>('/api/overview'));
    const counted = overview.clusters.reduce((sum, cluster) => sum + cluster.broken, 0);
    assert.deepEqual([overview.total, counted], [new Set(crashing).size, crashing.length]);
    overviewTimes.push(time);
  }
  noteTimes('Overview', overviewTimes);

  const search = (q: string) => timed(() => fleetglass.get<SearchAnswer>('/api/search', { q }));
  const words = Object.values(WORDS);
  const searchTimes = [];
  for (let round = 0; round < SEARCHES; round++) {
    const sample = await sampleOf(fleet, noise(round, 31) % fleet.pods);
    const q = words[round % words.length]!(sample);
    const [{ items }, time] = await search(q);
    assert.ok(
      items.some(({ uid }) => uid === sample.uid),
      `"${q}" does not find its pod.`,
    );
    searchTimes.push(time);
    if (round % 3 > 0) continue;
    // Imitates typing, with letters that match much of the fleet or an image that many pods run.
    const wide = round % 2 ? suffix(2, round, 32) : `image:*/${appName(round)}:*`;
    const [{ total }, wideTime] = await search(wide);
    assert.ok(total > 0, `"${wide}" finds nothing.`);
    searchTimes.push(wideTime);
  }
  noteTimes('Search', searchTimes);
}

async function sampleOf({ shape, call }: GeneratedFleet, index: number): Promise<Sample> {
  const { podsPerCluster } = shape;
  const text = await call(
    'item',
    Math.floor(index / podsPerCluster),
    'pods',
    index % podsPerCluster,
  );
  const { metadata, status } = JSON.parse(text);
  return { pod: podAt(shape, index, 0), uid: metadata.uid, ip: status.podIP };
}
