import { LRUCache } from 'lru-cache';
import type { Sample } from '@/lib/kube/metrics';

const KEPT_MS = 30 * 60_000;
const MOST_SAMPLES = 120;
/** A container's figures count as one, and so do those of a whole pod or node. */
const MOST_FIGURES = 100_000;
/** metrics-server measures at least once a minute, so samples further apart have lost one. */
const LONGEST_STEP_MS = 90_000;

/** A sample, or a time for which there is none. */
export type Point = Sample | { at: number };

export function isSample(point: Point): point is Sample {
  return 'containers' in point;
}

/** The samples that were read while someone looked at an object. It checks no permission. */
export class RecentSamples {
  private readonly byObject = new LRUCache<string, Point[]>({
    maxSize: MOST_FIGURES,
    sizeCalculation: (points) =>
      points.reduce((sum, point) => sum + 1 + (isSample(point) ? point.containers.length : 0), 1),
  });

  /** Records a sample, or that there is none now. Returns the object's points, oldest first. */
  add(cluster: string, uid: string, sample: Sample | undefined, now: number): Point[] {
    const key = JSON.stringify([cluster, uid]);
    const points = (this.byObject.get(key) ?? []).filter(({ at }) => at > now - KEPT_MS);
    const last = points.at(-1);
    const isNew = sample !== undefined && (!last || sample.at > last.at);
    const hasLapsed = !sample || (last && sample.at - last.at > LONGEST_STEP_MS);
    if (last && isSample(last) && hasLapsed) points.push({ at: last.at + 1 });
    if (isNew) points.push(sample);
    const kept = points.slice(-MOST_SAMPLES);
    this.byObject.set(key, kept);
    return kept;
  }
}
