import { setMaxListeners } from 'node:events';
import { join } from 'node:path';
import { kubeconfigOf, scratchFolder } from '@/e2e/support/kubeconfigs';
import { saveRule } from '@/e2e/support/product/rules';
import { LIMITS } from '@/lib/api/limits';
import type { WindowParameters } from '@/lib/api/requests';
import { Informer } from './clients/informer';
import { Tab } from './clients/tab';
import { SoakCluster, type Traits } from './clusters/cluster';
import { KINDS, RULE, type Kind } from './kinds';
import { Fleetglass } from './product/fleetglass';

/** The clusters, Fleetglass, and the clients that stay connected to it through every fault. */
export interface Testbed {
  clusters: SoakCluster[];
  fleetglass: Fleetglass;
  /** The tab has a window for each of `KINDS`, in that order. */
  tab: Tab;
  informers: Map<Kind, Informer>;
  signal: AbortSignal;
}

export function wholeOf({ id }: Kind): WindowParameters {
  return { kind: id, limit: LIMITS.windowRows };
}

/** No process, socket or file outlives the call. */
export async function withTestbed<Result>(
  traits: Traits[],
  seed: string,
  work: (testbed: Testbed) => Promise<Result>,
): Promise<Result> {
  const lifetime = new AbortController();
  const files = new AbortController();
  const { signal } = lifetime;
  setMaxListeners(0, signal);
  const stops: (() => Promise<unknown>)[] = [];
  const defer = (stop: () => Promise<unknown>): void => void stops.unshift(stop);
  try {
    const scratch = scratchFolder(files.signal);
    const starts = traits.map((one) => SoakCluster.start(one, seed, scratch, { signal, defer }));
    // Wait for all of them, so that a failure does not leave the others half started.
    await Promise.allSettled(starts);
    const clusters = await Promise.all(starts);

    const contexts = Object.fromEntries(clusters.map(({ name, context }) => [name, context]));
    const kubeconfig = scratch.write('kubeconfig', kubeconfigOf(contexts));
    const fleetglass = await Fleetglass.start(kubeconfig, join(scratch.folder, 'data'));
    defer(() => fleetglass.product.stop('SIGKILL'));
    await saveRule(fleetglass.product, RULE);

    const tab = new Tab(fleetglass.product, KINDS.map(wholeOf), signal);
    const informers = new Map(
      KINDS.map((kind) => [kind, new Informer(fleetglass.product, kind, signal)]),
    );
    for (const client of [tab, ...informers.values()]) void client.run();
    return await work({ clusters, fleetglass, tab, informers, signal });
  } finally {
    lifetime.abort();
    for (const stop of stops) await stop();
    files.abort();
  }
}
