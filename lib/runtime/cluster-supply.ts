import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { waitUntil } from '@/lib/async/changes';
import { systemClock } from '@/lib/async/clock';
import type { EtcdProvider } from '@/lib/clusters/providers/etcd';
import { inClusterConfig } from '@/lib/clusters/providers/in-cluster';
import { startDemoFleet } from '@/lib/demo/demo-fleet';
import { matchesGlob, parseGlob } from '@/lib/kube/glob';
import type { ClusterConfig } from '@/lib/sources/cluster-config';
import { KubeconfigLoader, type LoadedKubeconfigs } from '@/lib/sources/kubeconfig/loader';
import type { NameRecords } from '@/lib/sources/kubeconfig/names';
import { userPrefixOf } from './settings/access-definitions';
import type { Settings } from './settings/definitions';
import type { Environment } from './settings/resolve';

export interface Supply {
  clusters: ClusterConfig[];
  demo: boolean;
  readOnly: boolean;
  warnings: string[];
}

/** The start waits this long for the clusters of an etcd. */
const ETCD_TIMEOUT_MS = 3000;

/**
 * Gathers the clusters that the settings ask for, and calls `onSupply` now and after each edit of
 * a kubeconfig or change in etcd. Throws if what was asked for cannot be had at all.
 */
export async function supplyClusters(
  settings: Settings,
  environment: Environment,
  names: NameRecords,
  onSupply: (supply: Supply) => void,
  signal: AbortSignal,
  etcd?: EtcdProvider,
): Promise<void> {
  const { paths, demo, notes } = chooseSources(settings, environment);
  await waitUntil(() => !etcd?.isSettling, {
    changes: { subscribe: (check, until) => systemClock.every(25, until, check) },
    clock: systemClock,
    signal,
    timeoutMs: ETCD_TIMEOUT_MS,
  });
  const given = [
    ...(settings.inCluster ? [inClusterConfig(environment)] : []),
    ...(demo ? await demoClusters(signal) : []),
  ];
  // The database, which holds the names, closes with the signal.
  signal.throwIfAborted();
  const globs = settings.context.map(parseGlob);
  const isChosen = ({ name, origin }: ClusterConfig): boolean =>
    globs.length === 0 || origin === 'in-cluster' || globs.some((glob) => matchesGlob(glob, name));

  const supply = (loaded: LoadedKubeconfigs): void => {
    const { clusters: contexts, problems } = loaded;
    if (etcd) etcd.onChange = () => supply(loaded);
    const stored = etcd?.configs;
    const fixed = [...given, ...(stored ?? [])];
    const own = fixed.filter(
      ({ name, store }) =>
        ![...contexts, ...(store ? given : [])].some((other) => other.name === name),
    );
    const all = [...contexts, ...own];
    const unmatched = settings.context
      .filter((glob) => !all.some(({ name }) => matchesGlob(parseGlob(glob), name)))
      .map((glob) => `No context matches --context "${glob}".`);
    const shown = new Set(own);
    const hidden = fixed
      .filter((one) => !shown.has(one))
      .map(({ name, origin }) => `A context hides the ${origin} cluster "${name}".`);
    const isEmpty = paths.length > 0 && contexts.length + problems.length === 0;
    const empty = isEmpty ? [`No context is defined in ${paths.join(', ')}.`] : [];
    onSupply({
      clusters: [...all.filter(isChosen), ...(etcd && !stored ? [etcd.placeholder] : [])].map(
        (cluster) => withRules(cluster, settings),
      ),
      demo,
      readOnly: settings.readOnly,
      warnings: [
        ...notes,
        ...problems,
        ...empty,
        ...unmatched,
        ...hidden,
        ...(etcd?.warnings ?? []),
      ],
    });
  };

  const loader = new KubeconfigLoader(paths, names);
  const first = loader.load();
  const hasNothing = first.clusters.length + given.length === 0 && !etcd;
  if (hasNothing && first.problems.length > 0) throw new Error(first.problems.join('\n'));
  supply(first);
  loader.follow(signal, supply);
}

function chooseSources(
  settings: Settings,
  environment: Environment,
): { paths: string[]; demo: boolean; notes: string[] } {
  const missing = settings.kubeconfig.find((path) => !existsSync(path));
  if (missing) throw new Error(`Cannot read the kubeconfig ${missing}: it does not exist.`);
  if (
    settings.kubeconfig.length + settings.etcd.length > 0 ||
    settings.demo ||
    settings.inCluster
  ) {
    return { paths: settings.kubeconfig, demo: settings.demo, notes: [] };
  }
  const listed = (environment.KUBECONFIG ?? '').split(delimiter).filter(Boolean);
  const paths = listed.length > 0 ? listed.map((path) => resolve(path)) : [homeKubeconfig()];
  if (paths.some((path) => existsSync(path))) return { paths, demo: false, notes: [] };
  const notes = listed.length > 0 ? [`No file in KUBECONFIG exists: ${paths.join(', ')}.`] : [];
  return { paths: [], demo: true, notes };
}

function homeKubeconfig(): string {
  return join(homedir(), '.kube', 'config');
}

async function demoClusters(signal: AbortSignal): Promise<ClusterConfig[]> {
  const { clusters } = await startDemoFleet({ awaitsWatch: true }, signal);
  return clusters.map(({ cluster: { name, url, token }, labels }) => ({
    name,
    labels,
    origin: 'demo',
    apiServer: { endpoint: { server: url }, user: { token } },
  }));
}

/** Every rule whose glob matches applies, in the order of the file. */
export function withRules(cluster: ClusterConfig, settings: Settings): ClusterConfig {
  const rules = settings.clusters
    .filter(([glob]) => matchesGlob(parseGlob(glob), cluster.name))
    .map(([, rule]) => rule);
  return {
    ...cluster,
    // Without --kubeconfig, kubectl finds the same files by itself.
    ...(cluster.context &&
      settings.kubeconfig.length === 0 && { context: { ...cluster.context, files: [] } }),
    labels: rules.reduce((all, rule) => ({ ...all, ...rule?.labels }), cluster.labels ?? {}),
    isMarkedProtected: rules.reduce((marked, rule) => rule?.protected ?? marked, false),
    prefixes: {
      user: userPrefixOf(
        rules.reduce((last, rule) => rule?.['user-prefix'] ?? last, settings.userPrefix),
        settings,
      ),
      group: rules.reduce((last, rule) => rule?.['group-prefix'] ?? last, settings.groupPrefix),
    },
    namespaces: [...settings.namespace, ...rules.flatMap((rule) => rule?.namespaces ?? [])],
  };
}
