import type { Logger } from 'pino';
import { messageOf } from '@/lib/api/errors';
import { childController } from '@/lib/async/lifetime';
import type { Fleet } from '@/lib/cache/fleet';
import { inClusterConfig } from '@/lib/clusters/providers/in-cluster';
import { DEFAULT_TIMINGS } from '@/lib/clusters/timings';
import type { Layout, Shards } from '@/lib/shards/shards';
import { StatefulSetLayout } from '@/lib/shards/stateful-set';
import type { ClusterConfig } from '@/lib/sources/cluster-config';
import { PluginGate } from '@/lib/sources/credentials/plugin-gate';
import { standaloneClient } from '@/lib/sources/standalone-client';
import type { FleetStatusTracker } from '@/lib/status/fleet-status';
import type { Settings } from './settings/definitions';
import type { Environment } from './settings/resolve';

interface Context {
  shards: Shards;
  fleet: Fleet;
  status: FleetStatusTracker;
  settings: Settings;
  environment: Environment;
  isSecure: boolean;
  log: Logger;
  signal: AbortSignal;
}

/** The StatefulSet is polled, because a watch would need permission to list StatefulSets. */
const POLL_MS = 1000;
const READ_TIMEOUT_MS = 10_000;

/** Gives the replica its share from the flags, or from its StatefulSet for as long as it runs. */
export async function followLayout(context: Context): Promise<void> {
  const { shards, fleet, status, settings, log, signal } = context;
  const apply = (layout: Layout): void => {
    const before = fleet.share;
    shards.setLayout(layout);
    if (fleet.share !== before) log.info(fleet.share, 'Took a share of the fleet.');
  };
  if (!settings.pod) {
    const share = { shard: settings.shard, total: settings.totalShards, by: settings.shardBy };
    return apply({ share, addresses: originsOf(settings), lack: '--peers is not given' });
  }

  const set = await findSet(context);
  const read = (): Promise<Layout> => withTimeout(context, (until) => set.read(until));
  const explain = (error: unknown): string =>
    `Cannot read the StatefulSet of ${settings.podNamespace}/${settings.pod}: ${messageOf(error)}.`;
  apply(await read().catch((error: unknown) => Promise.reject(new Error(explain(error)))));

  async function poll(): Promise<void> {
    let shown = '';
    for (;;) {
      await fleet.clock.sleep(POLL_MS, signal);
      const warning = await read()
        .then(apply)
        .then(
          () => '',
          (error: unknown) => `${explain(error)} The shards stay as they were.`,
        );
      if (signal.aborted) return;
      if (warning && warning !== shown) log.warn(warning);
      shown = warning;
      status.setWarning('shards', warning);
    }
  }
  void poll();
}

function originsOf({ peers }: Settings): string[] {
  return peers.map((url) => new URL(url).origin);
}

async function withTimeout<Result>(
  { fleet, signal }: Context,
  work: (until: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const lifetime = childController(signal);
  fleet.clock.after(READ_TIMEOUT_MS, lifetime.signal, () => lifetime.abort());
  return work(lifetime.signal).finally(() => lifetime.abort());
}

async function findSet(context: Context): Promise<StatefulSetLayout> {
  const { settings, isSecure, signal } = context;
  const name = settings.pod!;
  const namespace = settings.podNamespace!;
  const { shardBy: by, peerPort: port = settings.port } = settings;
  const options = { name, namespace, by, isSecure, port, peers: originsOf(settings) };
  const gate = new PluginGate();
  const timeoutMs = DEFAULT_TIMINGS.pluginTimeoutMs;
  const attempts = candidateClusters(context).map(async ({ name: cluster, apiServer }) => {
    const lifetime = childController(signal);
    const client = standaloneClient(apiServer!, { gate, timeoutMs, signal: lifetime.signal });
    try {
      return {
        cluster,
        set: await withTimeout(context, (until) => StatefulSetLayout.of(client, options, until)),
      };
    } catch (error) {
      lifetime.abort();
      return { cluster, cause: messageOf(error) };
    }
  });
  const outcomes = await Promise.all(attempts);
  const [found, ...others] = outcomes.filter(({ set }) => set);
  if (found && others.length === 0) return found.set!;
  const pod = `the pod ${namespace}/${name}`;
  if (found) {
    const names = [found, ...others].map(({ cluster }) => cluster).join(', ');
    throw new Error(`Several contexts have ${pod} (${names}). Choose one with --pod-context.`);
  }
  const causes = outcomes.map(({ cluster, cause }) => `\n  ${cluster}: ${cause}`).join('');
  throw new Error(`Cannot take the shards from ${pod}.${causes || ' There is no context to ask.'}`);
}

/** The clusters in which the pod may be. */
function candidateClusters({ fleet, settings, environment }: Context): ClusterConfig[] {
  const contexts = fleet.clusters
    .all()
    .map(({ config }) => config)
    .filter(({ apiServer }) => apiServer);
  if (settings.podContext === undefined) {
    return environment.KUBERNETES_SERVICE_HOST ? [inClusterConfig(environment)] : contexts;
  }
  const named = contexts.filter(({ name }) => name === settings.podContext);
  if (named.length > 0) return named;
  throw new Error(
    `--pod-context names "${settings.podContext}", which is not among the chosen contexts.`,
  );
}
