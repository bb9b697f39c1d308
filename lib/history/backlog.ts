import { Revision } from '@/lib/async/changes';
import { PRIORITY, priorityOf, type Priority } from './priority';
import type { Loss, DetectedChange } from './protocol';

/** Each waiting change keeps up to two blocks of bodies alive. */
const MOST_WAITING = 4000;
const MOST_BYTES = 32 * 1024 * 1024;

/** How full the queue may be, in shares of those limits, for a change to be taken. */
const ROOM: Record<Priority, number> = {
  [PRIORITY.podStatus]: 1,
  [PRIORITY.owned]: 1.25,
  [PRIORITY.status]: 2,
  [PRIORITY.cause]: 6,
};

/** The limit for a pod's change when a like one of the same workload is already waiting. */
const ROOM_FOR_REPEATS = 0.5;

/** A cluster with less than its share of the queue is not the one that has filled it. */
const EXTRA_ROOM_FOR_QUIET = 0.5;

const OVERLOAD = 'changes came faster than they could be recorded';

/** Neighbours mostly share their blocks. */
const weightOf = ({ before, after }: DetectedChange): number =>
  (before?.block.bytes.length ?? 0) / 4 + (after?.block.bytes.length ?? 0) / 4;

const workloadKeyOf = ({ cluster, namespace, workload, name, type }: DetectedChange): string =>
  `${cluster} ${namespace} ${workload ?? name} ${type}`;

function count(counts: Map<string, number>, key: string, change: number): void {
  const sum = (counts.get(key) ?? 0) + change;
  if (sum > 0) counts.set(key, sum);
  else counts.delete(key);
}

/** Changes on their way to the history thread. Those that do not fit are recorded as a gap. */
export class Backlog {
  readonly changes = new Revision();
  private detectedChanges: DetectedChange[] = [];
  private readonly waitingByCluster = new Map<string, number>();
  private readonly waitingByWorkload = new Map<string, number>();
  private bytes = 0;
  private readonly losses = new Map<string, Loss>();

  get isEmpty(): boolean {
    return this.detectedChanges.length === 0 && this.losses.size === 0;
  }

  /** There is enough for a delivery that should not wait. */
  get isLong(): boolean {
    return this.detectedChanges.length >= 100;
  }

  add(detected: DetectedChange): void {
    const { cluster, at } = detected;
    const priority = priorityOf(detected);
    const isRepeat =
      priority === PRIORITY.podStatus && this.waitingByWorkload.has(workloadKeyOf(detected));
    const waiting = this.waitingByCluster.get(cluster) ?? 0;
    const isQuiet = waiting < this.detectedChanges.length / this.waitingByCluster.size / 2;
    const room =
      (isRepeat ? ROOM_FOR_REPEATS : ROOM[priority]) + (isQuiet ? EXTRA_ROOM_FOR_QUIET : 0);
    const fill = Math.max(this.detectedChanges.length / MOST_WAITING, this.bytes / MOST_BYTES);
    if (fill >= room) return this.lose(cluster, at, at);
    this.detectedChanges.push(detected);
    this.tally(detected, 1);
    this.changes.raise();
  }

  lose(cluster: string, from: number, to: number, cause = OVERLOAD): void {
    const key = `${cause} ${cluster}`;
    this.losses.set(key, { cluster, from: this.losses.get(key)?.from ?? from, to, cause });
    this.changes.raise();
  }

  /** Takes up to `most` of the oldest changes, and every loss. */
  take(most: number): { detectedChanges: DetectedChange[]; losses: Loss[] } {
    const detectedChanges = this.detectedChanges.splice(0, most);
    for (const detected of detectedChanges) this.tally(detected, -1);
    const losses = [...this.losses.values()];
    this.losses.clear();
    return { detectedChanges, losses };
  }

  private tally(detected: DetectedChange, change: 1 | -1): void {
    count(this.waitingByCluster, detected.cluster, change);
    count(this.waitingByWorkload, workloadKeyOf(detected), change);
    this.bytes += change * weightOf(detected);
  }
}
