import { isCurrent, type ClusterCoverage } from '@/lib/api/coverage';
import type { CachedKind } from '@/lib/cache/cached-kind';
import type { Fleet } from '@/lib/cache/fleet';
import type { Interpreters } from '@/lib/interpreter/interpreters';
import { holdsCluster } from '@/lib/kube/share';
import type { Readers } from '@/lib/query/readers';
import { copiedOut } from '@/lib/storage/bodies/block';
import { Backlog } from './backlog';
import { ChangeDetector } from './change-detector';
import type { Delivery, DetectedChange, Watch } from './protocol';
import { warningDetector } from './warnings';

/** So many take the history thread a fraction of a second, which a question may have to wait. */
const DETECTED_CHANGES_AT_ONCE = 250;

/** Noting the turns goes over every kind in every cluster, so a large fleet has it done less often. */
const REST_MS_PER_CLUSTER = 2;

/** Follows every cached kind's log, and which kinds are watched where. It unpacks no object. */
export class Recorder {
  readonly backlog = new Backlog();
  private readonly detectors = new WeakMap<CachedKind, ChangeDetector>();
  private watched = new Map<string, Watch>();
  private turns: Delivery['turns'] = [];
  private seenRevision = -1;
  private restUntil = 0;

  constructor(
    private readonly fleet: Fleet,
    private readonly readers: Readers,
    rules: Pick<Interpreters, 'onLateResult'>,
  ) {
    rules.onLateResult((kind, row) => {
      const found = this.detectors.get(kind)?.detectLateHealth(row, Date.now()) ?? [];
      for (const detected of found) this.backlog.add(detected);
    });
    fleet.caches.observe((kind) => this.follow(kind));
  }

  get hasNews(): boolean {
    this.noteTurns();
    return !this.backlog.isEmpty || this.turns.length > 0;
  }

  take(most = DETECTED_CHANGES_AT_ONCE): Delivery {
    const { detectedChanges, losses } = this.backlog.take(most);
    return {
      at: Date.now(),
      shards: this.fleet.share.total,
      detectedChanges: withOwnBlocks(detectedChanges),
      losses,
      turns: this.turns.splice(0),
    };
  }

  /** A new thread must be told of every watch again. */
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
    let seenAt = Date.now();
    log.changes.subscribe(() => {
      const at = Date.now();
      const entries = log.since(seen);
      if (!entries) this.backlog.lose('', Math.max(seenAt, at - 1000), at);
      seen = log.latest;
      seenAt = at;
      const warningsIn = kind.info.id === 'events' && warningDetector(this.readers, kind, at);
      for (const entry of entries ?? []) {
        const { cluster, uid } = (entry.after ?? entry.before)!.row;
        if (!kind.owns(cluster, uid)) continue;
        const found = warningsIn ? warningsIn(entry) : detector.detect(entry, at);
        for (const detected of found) this.backlog.add(detected);
      }
    }, kind.signal);
  }

  private noteTurns(): void {
    const { fleet } = this;
    if (fleet.changes.value === this.seenRevision) return;
    const at = Date.now();
    if (at < this.restUntil) return;
    this.seenRevision = fleet.changes.value;
    const watched = new Map<string, Watch>();
    const lostAt = new Map<string, number>();
    const note = (watch: Watch, lapse: Omit<ClusterCoverage, 'name'> | undefined): void => {
      const key = JSON.stringify(watch);
      if (lapse) lostAt.set(key, Date.parse(lapse.since));
      else watched.set(key, watch);
    };
    for (const member of fleet.clusters.all()) {
      const cluster = member.name;
      if (!holdsCluster(fleet.share, cluster)) continue;
      let lapse = member.connection ? undefined : member.status;
      for (const kind of fleet.caches.all()) {
        const informerSet = kind.informerSets.get(cluster);
        this.detectors.get(kind)?.noteListed(cluster, informerSet?.hasList ?? false, at);
        if (!informerSet) continue;
        const { status } = informerSet;
        const isWatched = isCurrent(status.state) || status.state === 'absent';
        note([cluster, kind.info.id], isWatched ? undefined : status);
        const isMeant = kind.isDefault && !status.unselected && status.state !== 'forbidden';
        if (isMeant && !isWatched) lapse ??= status;
      }
      note([cluster, ''], lapse);
    }
    for (const [key, watch] of watched) {
      if (!this.watched.has(key)) this.turns.push({ watch, at, isWatched: true });
    }
    for (const [key, watch] of this.watched) {
      if (!watched.has(key))
        this.turns.push({ watch, at: lostAt.get(key) ?? at, isWatched: false });
    }
    this.watched = watched;
    this.restUntil = at + fleet.clusters.size * REST_MS_PER_CLUSTER;
  }
}

function withOwnBlocks(detectedChanges: DetectedChange[]): DetectedChange[] {
  const bodies = detectedChanges.flatMap(({ before, after }) => [before ?? [], after ?? []].flat());
  const copies = copiedOut(bodies).values();
  return detectedChanges.map((detected) => ({
    ...detected,
    before: detected.before && copies.next().value,
    after: detected.after && copies.next().value,
  }));
}
