import { isCurrent, type ClusterCoverage } from '@/lib/api/coverage';
import { anyChange, type ChangeSignal } from '@/lib/async/changes';
import type { CachedKind } from '@/lib/cache/cached-kind';
import type { Fleet } from '@/lib/cache/fleet';
import type { Interpreters } from '@/lib/interpreter/interpreters';
import { holdsCluster } from '@/lib/kube/share';
import type { Readers } from '@/lib/query/readers';
import { copiedOut } from '@/lib/storage/bodies/block';
import { Backlog } from './backlog';
import { ChangeDetector } from './change-detector';
import { bodiesIn, type Delivery, type Watch } from './protocol';
import { warningDetector } from './warnings';

/** Finding watch transitions goes over every kind in every cluster, so a large fleet does it less often. */
const GAP_MS_PER_CLUSTER = 2;

const STOPPED = 'Fleetglass stopped before it had recorded every change';

/** Follows every cached kind's log, and which kinds are watched where. It unpacks no object. */
export class Recorder {
  readonly backlog = new Backlog();
  /** There may be something new to take. */
  readonly changes: ChangeSignal;
  private readonly detectors = new WeakMap<CachedKind, ChangeDetector>();
  private watched = new Map<string, Watch>();
  private transitions: Delivery['transitions'] = [];
  private seenRevision = -1;
  private nextCheckAt = 0;

  constructor(
    private readonly fleet: Fleet,
    private readonly readers: Readers,
    rules: Pick<Interpreters, 'onLateResult'>,
  ) {
    this.changes = anyChange(this.backlog.changes, fleet.changes);
    rules.onLateResult((kind, row) => {
      const found = this.detectors.get(kind)?.detectLateHealth(row, fleet.clock.now()) ?? [];
      for (const detected of found) this.backlog.add(detected);
    });
    fleet.caches.observe((kind) => this.follow(kind));
  }

  get hasNews(): boolean {
    this.findTransitions();
    return !this.backlog.isEmpty || this.transitions.length > 0;
  }

  /** True while there is something to take, or a change of the fleet has not been looked at. */
  get isBehind(): boolean {
    return this.hasNews || this.fleet.changes.value !== this.seenRevision;
  }

  take(): Delivery {
    const { detectedChanges, losses } = this.backlog.take();
    const copies = copiedOut(detectedChanges.flatMap(bodiesIn)).values();
    for (const detected of detectedChanges) {
      detected.before &&= copies.next().value;
      detected.after &&= copies.next().value;
    }
    return {
      at: this.backlog.oldestAt ?? this.fleet.clock.now(),
      shards: this.fleet.share.total,
      detectedChanges,
      losses,
      transitions: this.transitions.splice(0),
    };
  }

  /** The delivery before an exit, which has no time for a long backlog. The rest becomes a gap. */
  takeLast(): Delivery {
    const delivery = this.take();
    const from = this.backlog.oldestAt;
    const to = this.fleet.clock.now();
    if (from !== undefined) delivery.losses.push({ cluster: '', from, to, cause: STOPPED });
    return delivery;
  }

  /** Makes the next delivery report every watch again, for a thread that has been restarted. */
  startOver(): void {
    this.watched.clear();
    this.seenRevision = -1;
  }

  private follow(kind: CachedKind): void {
    // The two groups serve the same events.
    if (kind.info.id === 'events.events.k8s.io') return;
    const { log } = kind.store;
    const detector = new ChangeDetector(kind);
    this.detectors.set(kind, detector);
    let seen = log.latest;
    let seenAt = this.fleet.clock.now();
    log.changes.subscribe(() => {
      const at = this.fleet.clock.now();
      const entries = log.since(seen);
      if (!entries) this.backlog.lose('', Math.max(seenAt, at - 1000), at);
      seen = log.latest;
      seenAt = at;
      const warningsIn = kind.info.id === 'events' && warningDetector(this.readers, kind, at);
      for (const entry of entries ?? []) {
        // Reading a row takes time, and a first sync has hundreds of thousands.
        if (entry.origin === 'sync' || entry.origin === 'removal') continue;
        const { cluster, uid } = (entry.after ?? entry.before)!.row;
        if (!kind.owns(cluster, uid)) continue;
        const found = warningsIn ? warningsIn(entry) : detector.detect(entry, at);
        for (const detected of found) this.backlog.add(detected);
      }
    }, kind.signal);
  }

  private findTransitions(): void {
    const { fleet } = this;
    if (fleet.changes.value === this.seenRevision) return;
    const at = this.fleet.clock.now();
    if (at < this.nextCheckAt) return;
    this.seenRevision = fleet.changes.value;
    const watched = new Map<string, Watch>();
    const lostAt = new Map<string, number>();
    const note = (watch: Watch, outage: Omit<ClusterCoverage, 'name'> | undefined): void => {
      const key = JSON.stringify(watch);
      if (outage) lostAt.set(key, Date.parse(outage.since));
      else watched.set(key, watch);
    };
    for (const { name: cluster, connection, status: clusterStatus } of fleet.clusters.all()) {
      if (!holdsCluster(fleet.share, cluster)) continue;
      let outage = connection ? undefined : clusterStatus;
      for (const kind of fleet.caches.all()) {
        const informerSet = kind.informerSets.get(cluster);
        this.detectors.get(kind)?.noteListed(cluster, informerSet?.hasList ?? false, at);
        if (!informerSet) continue;
        const { status } = informerSet;
        const isWatched = isCurrent(status.state) || status.state === 'absent';
        note([cluster, kind.info.id], isWatched ? undefined : status);
        const isExpected = kind.isDefault && !status.unselected && status.state !== 'forbidden';
        if (isExpected && !isWatched) outage ??= status;
      }
      note([cluster, ''], outage);
    }
    for (const [key, watch] of watched) {
      if (!this.watched.has(key)) this.transitions.push({ watch, at, isWatched: true });
    }
    for (const [key, watch] of this.watched) {
      if (!watched.has(key))
        this.transitions.push({ watch, at: lostAt.get(key) ?? at, isWatched: false });
    }
    this.watched = watched;
    this.nextCheckAt = at + fleet.clusters.size * GAP_MS_PER_CLUSTER;
  }
}
