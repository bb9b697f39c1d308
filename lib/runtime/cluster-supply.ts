import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import type { Clock } from '@/lib/async/clock';
import type { LiveClusters } from '@/lib/clusters/cluster-source';
import { demoProvider } from '@/lib/clusters/providers/demo';
import { type EtcdOptions, EtcdProvider } from '@/lib/clusters/providers/etcd';
import { inClusterProvider } from '@/lib/clusters/providers/in-cluster';
import { KarmadaProvider } from '@/lib/clusters/providers/karmada/provider';
import { KubeconfigProvider } from '@/lib/clusters/providers/kubeconfig';
import type { ClusterProvider } from '@/lib/clusters/providers/provider';
import {
  ProviderSet,
  type ClusterRule,
  type CombinedClusters,
  type ProviderSetOptions,
} from '@/lib/clusters/providers/provider-set';
import { startDemoFleet } from '@/lib/demo/demo-fleet';
import type { Ingest } from '@/lib/ingest/ingest';
import type { NameRecords } from '@/lib/sources/kubeconfig/names';
import { userPrefixOf } from './settings/access-definitions';
import type { Settings } from './settings/definitions';
import type { Environment } from './settings/resolve';

export interface Supply extends CombinedClusters {
  demo: boolean;
  readOnly: boolean;
}

export interface SupplyOptions {
  settings: Settings;
  environment: Environment;
  names: NameRecords;
  /** Without it, `--etcd` is ignored. */
  etcd?: { options: EtcdOptions; ingest: Ingest };
  /** Called before `supplyClusters` resolves, and after each later change. */
  onSupply(supply: Supply): void;
  clock: Clock;
  signal: AbortSignal;
}

/** Starts the providers that need no cluster. Throws if what was asked for cannot be had at all. */
export async function supplyClusters(options: SupplyOptions): Promise<ProviderSet> {
  const { settings, environment, names, etcd, onSupply, clock, signal } = options;
  // Any of these takes the place of the default kubeconfig and of the demo.
  const requested = [
    settings.inCluster && inClusterProvider(environment),
    etcd && new EtcdProvider(etcd.options, etcd.ingest, signal),
  ].filter((provider) => !!provider);
  const hasOtherSource = requested.length + settings.etcd.length > 0;
  const { paths, demo, notes } = chooseKubeconfigs(settings, environment, hasOtherSource);
  const areDefaultPaths = settings.kubeconfig.length === 0;
  const kubeconfig = new KubeconfigProvider({ paths, areDefaultPaths, names, clock, signal });
  const others = demo
    ? [...requested, demoProvider((await startDemoFleet({ awaitsWatch: true }, signal)).clusters)]
    : requested;

  const { clusters: contexts, problems } = kubeconfig.loaded;
  if (contexts.length + others.length === 0 && problems.length > 0) {
    throw new Error(problems.join('\n'));
  }
  const providers = new ProviderSet({
    contexts: settings.context,
    rules: rulesOf(settings),
    onChange: ({ clusters, warnings }) =>
      onSupply({ clusters, demo, readOnly: settings.readOnly, warnings: [...notes, ...warnings] }),
    clock,
    signal,
  });
  await providers.add([kubeconfig, ...others]);
  return providers;
}

/** The providers that find their clusters among the objects of a cluster that is in the fleet. */
export function inventoryProviders(
  { hub, hubMembers }: Settings,
  fleet: LiveClusters,
  signal: AbortSignal,
): ClusterProvider[] {
  const usesProxy = hubMembers === 'proxy';
  return [
    hub !== undefined &&
      hubMembers !== 'off' &&
      new KarmadaProvider({ fleet, hub, usesProxy, signal }),
  ].filter((provider) => !!provider);
}

function chooseKubeconfigs(
  { kubeconfig, demo }: Settings,
  environment: Environment,
  hasOtherSource: boolean,
): { paths: string[]; demo: boolean; notes: string[] } {
  const missing = kubeconfig.find((path) => !existsSync(path));
  if (missing) throw new Error(`Cannot read the kubeconfig ${missing}: it does not exist.`);
  if (kubeconfig.length > 0 || demo || hasOtherSource) {
    return { paths: kubeconfig, demo, notes: [] };
  }
  const listed = (environment.KUBECONFIG ?? '').split(delimiter).filter(Boolean);
  const home = join(homedir(), '.kube', 'config');
  const paths = listed.length > 0 ? listed.map((path) => resolve(path)) : [home];
  if (paths.some((path) => existsSync(path))) return { paths, demo: false, notes: [] };
  const notes = listed.length > 0 ? [`No file in KUBECONFIG exists: ${paths.join(', ')}.`] : [];
  return { paths: [], demo: true, notes };
}

/** The flags come first, as a rule for every cluster, so the config file's rules override them. */
function rulesOf(settings: Settings): ProviderSetOptions['rules'] {
  const fromFlags: ClusterRule = {
    namespaces: settings.namespace,
    userPrefix: userPrefixOf(settings.userPrefix, settings),
    groupPrefix: settings.groupPrefix,
  };
  const fromFile = settings.clusters.map(([glob, given]): [string, ClusterRule] => {
    const { 'user-prefix': user, 'group-prefix': group, ...rest } = given ?? {};
    const userPrefix = typeof user === 'string' ? userPrefixOf(user, settings) : undefined;
    return [glob, { ...rest, userPrefix, groupPrefix: group ?? undefined }];
  });
  return [['*', fromFlags], ...fromFile];
}
