import { Revision } from '@/lib/async/changes';
import type { Block, Body } from '@/lib/storage/bodies/block';
import { PRIORITY, priorityOf, type Priority } from './priority';
import { bodiesIn, type Loss, type DetectedChange } from './protocol';

export interface BacklogLimits {
  changes: number;
  /** Of the blocks that waiting changes keep alive. The cache holds most of those anyway. */
  bytes: number;
}

/** All that a third of 100,000 failing pods cause fits, even if none of it is taken meanwhile. */
const LIMITS: BacklogLimits = { changes: 125_000, bytes: 192 * 1024 * 1024 };

/** How full the queue may be, in shares of its limits, for a change to be taken. */
const ROOM: Record<Priority, number> = {
  [PRIORITY.podStatus]: 1,
  [PRIORITY.owned]: 1.1,
  [PRIORITY.status]: 1.2,
  [PRIORITY.cause]: 1.5,
};

/** The limit for a pod's change when a like one of the same workload is already waiting. */
const ROOM_FOR_REPEATS = 0.9;

/** A cluster with less than its share of the queue is not the one that has filled it. */
const EXTRA_ROOM_FOR_QUIET = 0.1;

/** Copying this much to the history thread takes the main thread a few milliseconds. */
const CHANGES_AT_ONCE = 500;
const BYTES_AT_ONCE = 8 * 1024 * 1024;

const OVERLOAD = 'changes came faster than they could be recorded';

interface Waiting {
  detected: DetectedChange;
  /** Equal for like changes to the pods of one workload. */
  repeatKey: string | undefined;
}

/** What a body costs the history thread: the block that is copied, and the JSON that it keeps. */
const costOf = ({ block }: Body): number => block.bytes.length + block.rawSize / block.count;

/** Returns the new count. */
function count<Key>(counts: Map<Key, number>, key: Key, change: number): number {
  const sum = (counts.get(key) ?? 0) + change;
  if (sum > 0) counts.set(key, sum);
  else counts.delete(key);
  return sum;
}

/** Changes on their way to the history thread. Those that do not fit are recorded as a gap. */
export class Backlog {
  readonly changes = new Revision();
  private readonly waiting: Waiting[] = [];
  private readonly waitingByCluster = new Map<string, number>();
  private readonly waitingByWorkload = new Map<string, number>();
  private readonly waitingByBlock = new Map<Block, number>();
  private bytes = 0;
  private readonly losses = new Map<string, Loss>();

  constructor(private readonly limits = LIMITS) {}

  get isEmpty(): boolean {
    return this.waiting.length === 0 && this.losses.size === 0;
  }

  /** There is enough for a delivery that should not wait. */
  get isLong(): boolean {
    return this.waiting.length >= CHANGES_AT_ONCE / 2;
  }

  /** When the oldest waiting change was seen. */
  get oldestAt(): number | undefined {
    return this.waiting[0]?.detected.at;
  }

  add(detected: DetectedChange): void {
    const { cluster, namespace, workload, name, type, at } = detected;
    const { waiting, waitingByCluster, limits } = this;
    const priority = priorityOf(detected);
    const repeatKey =
      priority === PRIORITY.podStatus
        ? `${cluster} ${namespace} ${workload ?? name} ${type}`
        : undefined;
    const isRepeat = repeatKey !== undefined && this.waitingByWorkload.has(repeatKey);
    const isQuiet =
      (waitingByCluster.get(cluster) ?? 0) < waiting.length / waitingByCluster.size / 2;
    const room =
      (isRepeat ? ROOM_FOR_REPEATS : ROOM[priority]) + (isQuiet ? EXTRA_ROOM_FOR_QUIET : 0);
    const fill = Math.max(waiting.length / limits.changes, this.bytes / limits.bytes);
    if (fill >= room) return this.lose(cluster, at, at);
    const added = { detected, repeatKey };
    waiting.push(added);
    this.tally(added, 1);
    this.changes.raise();
  }

  lose(cluster: string, from: number, to: number, cause = OVERLOAD): void {
    const key = `${cause} ${cluster}`;
    this.losses.set(key, { cluster, from: this.losses.get(key)?.from ?? from, to, cause });
    this.changes.raise();
  }

  /** Takes the oldest changes, as many as make one delivery, and every loss. */
  take(): { detectedChanges: DetectedChange[]; losses: Loss[] } {
    const most = Math.min(this.waiting.length, CHANGES_AT_ONCE);
    let size = 0;
    for (let bytes = 0; size < most && bytes < BYTES_AT_ONCE; size++) {
      for (const body of bodiesIn(this.waiting[size]!.detected)) bytes += costOf(body);
    }
    const taken = this.waiting.splice(0, size);
    for (const one of taken) this.tally(one, -1);
    const losses = [...this.losses.values()];
    this.losses.clear();
    return { detectedChanges: taken.map(({ detected }) => detected), losses };
  }

  private tally({ detected, repeatKey }: Waiting, change: 1 | -1): void {
    count(this.waitingByCluster, detected.cluster, change);
    if (repeatKey) count(this.waitingByWorkload, repeatKey, change);
    for (const { block } of bodiesIn(detected)) {
      const isFirstOrLast = count(this.waitingByBlock, block, change) === (change > 0 ? 1 : 0);
      if (isFirstOrLast) this.bytes += change * block.bytes.length;
    }
  }
}
