import { waitUntil } from '@/lib/async/changes';
import type { Clock } from '@/lib/async/clock';
import { matchesGlob, parseGlob } from '@/lib/kube/glob';
import type { ClusterConfig } from '@/lib/sources/cluster-config';
import type { ClusterProvider, ProvidedClusters } from './provider';

/** One entry under `clusters` in the config file. */
export interface ClusterRule {
  labels?: Record<string, string> | null;
  namespaces?: string[] | null;
  protected?: boolean | null;
  userPrefix?: string;
  groupPrefix?: string;
}

export interface ProviderSetOptions {
  /** The globs of `--context`. With none, every cluster is taken. */
  contexts: string[];
  /** Every rule whose glob matches a cluster's name applies, and a later one wins. */
  rules: [glob: string, rule: ClusterRule][];
  /** Called after each `add`, and then whenever the result has changed. */
  onChange(result: CombinedClusters): void;
  clock: Clock;
  signal: AbortSignal;
}

export type CombinedClusters = Pick<ProvidedClusters, 'clusters' | 'warnings'>;

/** Combines providers into the fleet's list of clusters. An earlier provider wins a name. */
export class ProviderSet {
  private readonly providers: ClusterProvider[] = [];
  private published = '';

  constructor(private readonly options: ProviderSetOptions) {}

  /** Resolves once these have settled or timed out, and their clusters have been published. */
  async add(providers: ClusterProvider[]): Promise<void> {
    const { clock, signal } = this.options;
    const settled = providers.map(async (provider) => {
      const { changes, startTimeoutMs: timeoutMs = 0 } = provider;
      if (changes)
        await waitUntil(() => !provider.isSettling, { changes, timeoutMs, clock, signal });
    });
    await Promise.all(settled);
    signal.throwIfAborted();
    this.providers.push(...providers);
    for (const { changes } of providers) changes?.subscribe(() => this.publish(), signal);
    this.publish();
  }

  private publish(): void {
    const result = this.combine();
    // A provider may report a change that makes no difference here, such as a Karmada heartbeat.
    const text = JSON.stringify(result);
    if (text !== this.published) this.options.onChange(result);
    this.published = text;
  }

  private combine(): CombinedClusters {
    const { contexts } = this.options;
    const taken = new Map<string, ClusterConfig>();
    /** The names that hide a later cluster, including those that `--context` leaves out. */
    const used = new Set<string>();
    const warnings: string[] = [];
    for (const provider of this.providers) {
      const provided = provider.list(taken);
      warnings.push(...provided.warnings);
      for (const cluster of provided.clusters) {
        const { name, origin } = cluster;
        if (provider.onSameName === 'warn' && used.has(name)) {
          warnings.push(`A context hides the ${origin} cluster "${name}".`);
          continue;
        }
        if (provider.onSameName === 'warn') used.add(name);
        const isChosen = contexts.length === 0 || contexts.some((glob) => matches(glob, name));
        const earlier = taken.get(name);
        if (earlier) taken.set(name, describedBy(earlier, cluster));
        else if (isChosen || !provider.obeysContextFlag) taken.set(name, cluster);
      }
      if (provided.placeholder) taken.set(provided.placeholder.name, provided.placeholder);
    }
    const unmatched = contexts.filter((glob) => ![...used].some((name) => matches(glob, name)));
    warnings.push(...unmatched.map((glob) => `No context matches --context "${glob}".`));
    return { clusters: [...taken.values()].map((cluster) => this.withRules(cluster)), warnings };
  }

  private withRules(cluster: ClusterConfig): ClusterConfig {
    const rules = this.options.rules.flatMap(([glob, rule]) =>
      matches(glob, cluster.name) ? rule : [],
    );
    return {
      ...cluster,
      labels: rules.reduce((all, rule) => ({ ...all, ...rule.labels }), cluster.labels ?? {}),
      isMarkedProtected: rules.reduce((marked, rule) => rule.protected ?? marked, false),
      prefixes: {
        user: rules.reduce((last, rule) => rule.userPrefix ?? last, ''),
        group: rules.reduce((last, rule) => rule.groupPrefix ?? last, ''),
      },
      namespaces: rules.flatMap((rule) => rule.namespaces ?? []),
    };
  }
}

function matches(glob: string, name: string): boolean {
  return matchesGlob(parseGlob(glob), name);
}

function describedBy(cluster: ClusterConfig, { labels, topology }: ClusterConfig): ClusterConfig {
  return { ...cluster, topology, labels: { ...labels, ...cluster.labels } };
}
