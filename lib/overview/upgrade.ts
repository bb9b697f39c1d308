import type { Counted, CrdDrift, UpgradeFacts, Usage } from '@/lib/api/features/overview';
import { quoteValue } from '@/lib/formats/query-syntax';
import { readAmounts, type Amounts } from '@/lib/kinds/amounts';
import type { Trait } from '@/lib/kinds/rules';
import { compareText } from '@/lib/kube/text';
import { type KindReader, fieldOf } from '@/lib/query/reader';
import { groupBy, sumOf } from '@/lib/scatter/aggregate';
import { traitField } from '@/lib/storage/row';
import { rowsWhere, completeClusters, countByCluster } from './rows';

export const BUDGETS = 'poddisruptionbudgets.policy';
export const API_SERVICES = 'apiservices.apiregistration.k8s.io';

const KINDS = ['nodes', 'pods', BUDGETS, API_SERVICES];

/** A kubelet may be this many minor versions older than its API server. */
const MOST_SKEW = 3;

const MOST_DRIFTS = 100;

/** Undefined where the kind is not cached, as before any cluster has answered. */
type ReaderOf = (kind: string) => KindReader | undefined;

/** What stands in the way of an upgrade or a drain, for each cluster and its server's version. */
export function upgradeFactsOf(versions: Map<string, string>, readerOf: ReaderOf): UpgradeFacts[] {
  const counter = (kind: string, q: string): ((cluster: string) => Counted) => {
    const reader = readerOf(kind);
    const counts = reader && countByCluster(reader, rowsWhere(reader, q));
    return (cluster) => ({ kind, q, count: counts?.get(cluster) ?? 0 });
  };
  const unready = counter('nodes', 'status:NotReady*,Unknown*');
  const blocking = counter(BUDGETS, 'allowed-disruptions<1 -reason:NoPods');
  const failing = counter(API_SERVICES, 'health:degraded');
  const nodes = readerOf('nodes')!;
  const pods = readerOf('pods')!;
  const requested = sumsOf(pods, 'heldRequests');
  const allocatable = sumsOf(nodes, 'allocatable');
  const kubelets = kubeletsOf(nodes);
  const known = KINDS.map((kind) => {
    const reader = readerOf(kind);
    return [kind, reader && completeClusters(reader.coverage())] as const;
  });
  const newest = Math.max(...[...versions.values()].map((version) => minorOf(version) || 0));

  return [...versions].map(([cluster, version]) => {
    const unknown = known.filter(([, clusters]) => !clusters?.has(cluster)).map(([kind]) => kind);
    const usage = (name: keyof Amounts) => ({
      requested: requested[name].get(cluster) ?? 0,
      allocatable: allocatable[name].get(cluster) ?? 0,
    });
    const isKnown = !unknown.includes('nodes') && !unknown.includes('pods');
    return {
      cluster,
      version,
      unknown,
      behind: newest - minorOf(version) || 0,
      kubelets: [...(kubelets.get(cluster) ?? [])].map(([kubelet, count]) => ({
        count,
        kind: 'nodes',
        version: kubelet,
        q: `version:${quoteValue(kubelet)}`,
        skew: minorOf(version) - minorOf(kubelet) || 0,
        blocksUpgrade: minorOf(version) - minorOf(kubelet) >= MOST_SKEW,
      })),
      unreadyNodes: unready(cluster),
      capacity: isKnown ? { cpu: usage('cpu'), memory: usage('memory') } : null,
      blockingBudgets: blocking(cluster),
      failingApis: failing(cluster),
    };
  });
}

/**
 * Merges one cluster's facts from each shard that holds part of it. A shard that did not answer is
 * undefined.
 */
export function mergeUpgradeFacts(
  own: UpgradeFacts,
  held: (UpgradeFacts | undefined)[],
): UpgradeFacts {
  const parts = held.flatMap((part) => part ?? []);
  const counted = (name: 'unreadyNodes' | 'blockingBudgets' | 'failingApis'): Counted => {
    return { ...own[name], count: sumOf(parts, (part) => part[name].count) };
  };
  const usage = (name: keyof Amounts): Usage => ({
    requested: sumOf(parts, ({ capacity }) => capacity?.[name].requested),
    allocatable: sumOf(parts, ({ capacity }) => capacity?.[name].allocatable),
  });
  const isKnown = held.every((part) => part?.capacity);
  return {
    ...own,
    unknown: KINDS.filter((kind) => held.some((part) => part?.unknown.includes(kind) ?? true)),
    kubelets: groupBy(
      parts.flatMap((part) => part.kubelets),
      ({ version }) => version,
    )
      .map((alike) => ({ ...alike[0]!, count: sumOf(alike, ({ count }) => count) }))
      .sort((a, b) => minorOf(b.version) - minorOf(a.version) || compareText(b.version, a.version)),
    unreadyNodes: counted('unreadyNodes'),
    capacity: isKnown ? { cpu: usage('cpu'), memory: usage('memory') } : null,
    blockingBudgets: counted('blockingBudgets'),
    failingApis: counted('failingApis'),
  };
}

function minorOf(version: string): number {
  return Number(/^v?\d+\.(\d+)/.exec(version)?.[1]);
}

function sumsOf(reader: KindReader, trait: Trait): Record<keyof Amounts, Map<string, number>> {
  const sum = (name: keyof Amounts): Map<string, number> =>
    reader.sumBy(
      'cluster',
      reader.select(),
      traitField(trait).id,
      (value) => readAmounts(value)[name],
    );
  return { cpu: sum('cpu'), memory: sum('memory') };
}

function kubeletsOf(nodes: KindReader): Map<string, Map<string, number>> {
  const versions = nodes.sharedColumn(fieldOf(nodes, 'version'));
  const byCluster = new Map<string, Map<string, number>>();
  for (const slot of nodes.select()) {
    const cluster = nodes.column('cluster').read(slot);
    const version = versions.read(slot);
    const counts = byCluster.get(cluster) ?? new Map<string, number>();
    if (version) byCluster.set(cluster, counts.set(version, (counts.get(version) ?? 0) + 1));
  }
  return byCluster;
}

/** The CRDs that clusters serve or store at different versions. */
export function crdDriftOf(crds: KindReader): CrdDrift[] {
  const versions = crds.sharedColumn(traitField('versions').id);
  const byName = new Map<string, Map<string, string[]>>();
  for (const slot of crds.select()) {
    const name = crds.column('name').read(slot);
    const served = versions.read(slot) ?? '';
    const cluster = crds.column('cluster').read(slot);
    const variants = byName.get(name) ?? new Map<string, string[]>();
    if (!variants.get(served)?.push(cluster)) byName.set(name, variants.set(served, [cluster]));
  }
  return [...byName]
    .filter(([, variants]) => variants.size > 1)
    .sort(([a], [b]) => compareText(a, b))
    .slice(0, MOST_DRIFTS)
    .map(([name, variants]) => ({
      name,
      variants: [...variants]
        .map(([served, clusters]) => ({ versions: served, clusters: clusters.sort() }))
        .sort(
          (a, b) => b.clusters.length - a.clusters.length || compareText(a.versions, b.versions),
        ),
    }));
}
