import type { Clock } from '@/lib/async/clock';
import { childController, onAbort } from '@/lib/async/lifetime';
import { Timer } from '@/lib/async/timer';
import { kindId, type GroupResource } from '@/lib/kube/reference';
import type { Source } from '@/lib/sources/source';
import { EtcdClient, type EtcdAddress } from './client';
import { BUILT_IN_KINDS, TYPES } from './decoding/built-in-kinds';
import { Definitions, DEFINITIONS_FOLDER, type CustomKinds } from './definitions';
import { EtcdSource, type EtcdSourceOptions } from './etcd-source';
import type { PrefixCount } from './key-counts';
import { Lister } from './lister';
import type { StoreEvent } from './messages';
import { Prober, type ProbeTimings } from './prober';
import { SharedWatch, type WatchContext } from './shared-watch';
import { folderOf, StoreLayout, type StoreKey } from './store-layout';

/** Plain data, so that it can cross threads. */
export interface EtcdSpec extends EtcdAddress {
  template: string;
  /** These kinds and CRDs are always watched, and their keys show which clusters exist. */
  defaultKinds: GroupResource[];
  timings: ProbeTimings;
}

export interface EtcdReport {
  failure: Prober['failure'];
  /** Changes when etcd is restored or replaced. Revisions of two generations are not comparable. */
  generation: string;
  /** Omitted while unknown or unchanged. Clusters with equal custom kinds share one object. */
  clusters?: Map<string, CustomKinds>;
  warnings: string[];
}

interface WatchEntry {
  watch: SharedWatch;
  lifetime: AbortController;
  users: number;
  /**
   * When a probe first succeeded while the watch had no users. An outage does not count as idle
   * time.
   */
  idleSince?: number;
}

/** Reports are delayed, because a new cluster's keys arrive in a burst. */
const REPORT_MS = 100;

const BUILT_IN_FOLDERS = new Set([...BUILT_IN_KINDS.values()].map(folderOf));

/**
 * Reads many clusters from one etcd. It discovers the clusters, and provides a source for each kind
 * of each.
 */
export class EtcdStore {
  private readonly layout: StoreLayout;
  private readonly prober: Prober;
  private readonly lister: Lister;
  private readonly definitions: Definitions;
  private readonly context: WatchContext;
  private readonly watches = new Map<StoreKey, WatchEntry>();
  private readonly permanent: Set<SharedWatch>;
  private readonly kindsWithUnknownFields = new Set<string>();
  private readonly reportTimer: Timer;
  private mayClustersHaveChanged = true;
  private reported = new Map<string, string>();
  private hasReportedClusters = false;

  /** `onReport` is called after each probe, and soon after each change. */
  constructor(
    private readonly spec: EtcdSpec,
    private readonly onReport: (report: EtcdReport) => void,
    private readonly clock: Clock,
    private readonly signal: AbortSignal,
  ) {
    const { timings } = spec;
    this.reportTimer = new Timer(clock, signal, () => this.report());
    const client = new EtcdClient(spec, signal);
    const layout = (this.layout = new StoreLayout(spec.template));
    this.lister = new Lister(client, layout, clock, signal);
    this.definitions = new Definitions(layout);
    this.prober = new Prober({
      client,
      timings,
      clock,
      signal,
      key: layout.root,
      members: spec.endpoints.length,
      onReplaced: () => this.watches.forEach(({ watch }) => watch.startOver()),
      onOutcome: (hasRecovered) => this.afterProbe(hasRecovered),
    });
    this.context = {
      client,
      layout,
      backoff: timings.backoff,
      clock,
      probe: () => this.prober.probe(),
      onKeyCounts: async (scope, keyCounts, until) => {
        this.prober.noteRevision(keyCounts.revision);
        if (scope !== layout.scopeOf(DEFINITIONS_FOLDER)) return;
        await this.definitions.load(client, keyCounts, until);
      },
      onEvent: (count, event) => this.noteEvent(count, event),
      onChange: () => this.reportSoon(true),
    };
    const folders = [DEFINITIONS_FOLDER, ...spec.defaultKinds.map(folderOf)];
    this.permanent = new Set(folders.map((folder) => this.use(folder, signal)));
  }

  /** The source may be used until the signal aborts. */
  sourceFor(cluster: string, options: EtcdSourceOptions, signal: AbortSignal): Source {
    const id = kindId(options.served);
    const folder = folderOf(options.served);
    return new EtcdSource(options, {
      prefix: this.layout.prefixOf(cluster, folder),
      watch: this.use(folder, signal),
      lister: this.lister,
      latestRevision: () => this.prober.probe(),
      rules: () => this.definitions.rulesOf(cluster, id),
      onUnknownFields: () => {
        this.kindsWithUnknownFields.add(id);
        this.reportSoon(false);
      },
    });
  }

  probeNow(): void {
    this.prober.probeNow();
  }

  private use(folder: string, until: AbortSignal): SharedWatch {
    const scope = this.layout.scopeOf(folder);
    if (!this.watches.has(scope)) {
      const lifetime = childController(this.signal);
      const watch = new SharedWatch(scope, this.context, lifetime.signal);
      this.watches.set(scope, { watch, lifetime, users: 0 });
    }
    const entry = this.watches.get(scope)!;
    entry.users++;
    entry.idleSince = undefined;
    onAbort(until, () => entry.users--);
    return entry.watch;
  }

  private afterProbe(hasRecovered: boolean): void {
    for (const [scope, entry] of this.watches) {
      if (hasRecovered) entry.watch.retryNow();
      if (entry.users > 0) continue;
      entry.idleSince = this.prober.failure ? undefined : (entry.idleSince ?? this.clock.now());
      if (this.clock.now() - (entry.idleSince ?? Infinity) < this.spec.timings.probeMs) continue;
      entry.lifetime.abort();
      this.watches.delete(scope);
    }
    this.reportSoon(false);
  }

  private noteEvent(count: PrefixCount, event: StoreEvent): void {
    this.prober.noteRevision(event.revision);
    const isDefinition = count.folder === DEFINITIONS_FOLDER;
    const altered = isDefinition && this.definitions.apply(count, event);
    if (altered) {
      const folder = folderOf(altered);
      const { watch } = this.watches.get(this.layout.scopeOf(folder)) ?? {};
      watch?.expire(this.layout.prefixOf(count.cluster, folder), 'its CRD has changed');
    }
    const mayLeave = count.keys === 0;
    if (isDefinition || mayLeave || !this.reported.has(count.cluster)) this.reportSoon(true);
  }

  private reportSoon(mayClustersDiffer: boolean): void {
    this.mayClustersHaveChanged ||= mayClustersDiffer;
    this.reportTimer.setWithin(REPORT_MS);
  }

  private report(): void {
    const { failure, generation } = this.prober;
    this.onReport({ failure, generation, clusters: this.changed(), warnings: this.warnings() });
  }

  private changed(): EtcdReport['clusters'] {
    const watches = [...this.permanent];
    // A kind that may not be read must not hold up the others for ever.
    const isKnown = watches.every(
      ({ keyCounts, failure }) => keyCounts ?? failure?.code === 'forbidden',
    );
    if (!this.mayClustersHaveChanged || !isKnown) return undefined;
    this.mayClustersHaveChanged = false;

    const clusters = new Map<string, CustomKinds>();
    const texts = new Map<string, string>();
    const distinct = new Map<string, [string, CustomKinds]>();
    for (const { keyCounts } of watches) {
      for (const { cluster, folder, keys } of keyCounts?.byPrefix.values() ?? []) {
        if (keys === 0 || clusters.has(cluster) || !BUILT_IN_FOLDERS.has(folder)) continue;
        const own = this.definitions.kindsIn(cluster);
        const text = JSON.stringify(own);
        const shared = distinct.get(text) ?? [text, own];
        distinct.set(text, shared);
        texts.set(cluster, shared[0]);
        clusters.set(cluster, shared[1]);
      }
    }
    const isSame =
      this.hasReportedClusters &&
      texts.size === this.reported.size &&
      [...texts].every(([cluster, text]) => this.reported.get(cluster) === text);
    this.reported = texts;
    this.hasReportedClusters = true;
    return isSame ? undefined : clusters;
  }

  private warnings(): string[] {
    const causes = [...this.permanent].flatMap(({ failure }) => failure?.message ?? []);
    const newer = [...this.kindsWithUnknownFields].sort().join(', ');
    const cause = this.prober.failure ? '' : (causes[0] ?? '');
    return [
      cause && `A watch of etcd fails, so clusters may be missing: ${cause}.`,
      newer &&
        `Some ${newer} in etcd have fields that Kubernetes ${TYPES.kubernetes} lacks. Those are not shown.`,
    ].filter(Boolean);
  }
}
