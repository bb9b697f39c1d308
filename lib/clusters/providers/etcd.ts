import { Revision } from '@/lib/async/changes';
import { onAbort } from '@/lib/async/lifetime';
import { DEFAULT_KINDS } from '@/lib/clusters/default-kinds';
import type { Ingest } from '@/lib/ingest/ingest';
import { kindId } from '@/lib/kube/reference';
import type { Catalog, DiscoveredResource } from '@/lib/sources/catalog';
import type { ClusterConfig, SharedStore, StoreView } from '@/lib/sources/cluster-config';
import { READING_VERBS } from '@/lib/sources/etcd/custom-kinds';
import { BUILT_IN_KINDS } from '@/lib/sources/etcd/decoding/built-in-kinds';
import type { CustomKinds } from '@/lib/sources/etcd/definitions';
import type { EtcdReport, EtcdSpec } from '@/lib/sources/etcd/etcd-store';
import type { ProvidedClusters, ClusterProvider } from './provider';

export type EtcdOptions = Omit<EtcdSpec, 'defaultKinds'>;

const BUILT_IN = [...BUILT_IN_KINDS].map(([id, kind]): [string, DiscoveredResource] => {
  const { message, categories, ...names } = kind;
  const details = { verbs: READING_VERBS, categories, subresources: [] };
  return [id, { ...names, details, watchable: true }];
});

/** The clusters of a shared etcd and what each one serves, as the ingest thread reports them. */
export class EtcdProvider implements ClusterProvider {
  readonly obeysContextFlag = true;
  readonly onSameName = 'warn';
  readonly startTimeoutMs = 3000;
  readonly changes = new Revision();

  private warnings: string[] = [];
  private readonly store: SharedStore;
  private readonly ingestClient: number;
  private readonly listeners = new Set<() => void>();
  private report: EtcdReport | undefined;
  private generation = '';
  private catalogs: Map<string, Catalog> | undefined;
  /** By their custom kinds as JSON, so that equal catalogs stay one object. */
  private distinct = new Map<string, Catalog>();
  private isProbeAsked = false;

  constructor(
    private readonly options: EtcdOptions,
    ingest: Ingest,
    signal: AbortSignal,
  ) {
    const spec = { ...options, defaultKinds: [...DEFAULT_KINDS] };
    this.ingestClient = ingest.openEtcd(spec, (report) => this.take(report), signal);
    this.store = {
      server: options.endpoints.join(', '),
      follow: (cluster, onView, until) => {
        const notify = (): void => onView(this.viewOf(cluster));
        this.listeners.add(notify);
        onAbort(until, () => this.listeners.delete(notify));
        notify();
      },
      probeNow: () => {
        if (!this.isProbeAsked) ingest.probeEtcd(this.ingestClient);
        this.isProbeAsked = true;
      },
    };
  }

  get isSettling(): boolean {
    return !this.catalogs && !this.report?.failure;
  }

  list(): ProvidedClusters {
    const { catalogs, warnings } = this;
    const clusters = [...(catalogs?.keys() ?? [])].map((name) => this.configOf(name));
    if (catalogs) return { clusters, warnings };
    const placeholder = this.configOf(`etcd@${new URL(this.options.endpoints[0]!).host}`);
    return { clusters, warnings, placeholder };
  }

  private configOf(name: string): ClusterConfig {
    return { name, origin: 'etcd', store: this.store };
  }

  private viewOf(cluster: string): StoreView {
    const { ingestClient, generation, report, catalogs } = this;
    return { ingestClient, generation, failure: report?.failure, catalog: catalogs?.get(cluster) };
  }

  private take(report: EtcdReport): void {
    const summary = (): string =>
      JSON.stringify([
        this.isSettling,
        this.warnings,
        this.catalogs && [...this.catalogs.keys()].sort(),
      ]);
    const before = summary();
    this.report = report;
    this.isProbeAsked = false;
    this.generation = report.generation || this.generation;
    if (report.clusters) this.setCatalogs(report.clusters);
    const { template } = this.options;
    const none = `No key in etcd fits --etcd-layout "${template}".`;
    this.warnings = this.catalogs?.size === 0 ? [...report.warnings, none] : report.warnings;
    if (summary() !== before) this.changes.raise();
    for (const notify of this.listeners) notify();
  }

  private setCatalogs(clusters: Map<string, CustomKinds>): void {
    const earlier = this.distinct;
    this.distinct = new Map();
    const made = new Map<CustomKinds, Catalog>();
    for (const custom of new Set(clusters.values())) {
      const text = JSON.stringify(custom);
      const catalog = earlier.get(text) ?? catalogOf(custom);
      this.distinct.set(text, catalog);
      made.set(custom, catalog);
    }
    this.catalogs = new Map([...clusters].map(([name, custom]) => [name, made.get(custom)!]));
  }
}

function catalogOf({ kinds, unreadable }: CustomKinds): Catalog {
  // A CRD is named PLURAL.GROUP, so even one that cannot be read says which group is in doubt.
  const failures = unreadable.map(({ name, problem }): [string, string] => {
    const group = name.slice(name.indexOf('.') + 1);
    return [group, `${group}: the CRD ${name} ${problem}`];
  });
  return {
    resources: new Map([...kinds.map((kind) => [kindId(kind), kind] as const), ...BUILT_IN]),
    failedGroups: new Map(failures),
  };
}
