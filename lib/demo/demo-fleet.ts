import { setMaxListeners } from 'node:events';
import { clusterProfile, DEFAULT_CLUSTERS } from './catalogue/clusters';
import { SCENES } from './scenes';
import { startSimulatedCluster, type SimulatedCluster } from './simulator';
import { SECOND } from './time';
import { Site } from './world/site';
import { populate, type World } from './world/world';

/** How long the story waits for watches. A paused cluster is never watched. */
const LONGEST_WAIT_SECONDS = 30;

export interface DemoOptions {
  /** The same seed gives the same names, uids and story. Times are relative to now. */
  seed?: number;
  clusters?: number;
  /** Scenes add a few. Every workload has a pod, so a cluster has at least 30 to 36. */
  podsPerCluster?: number;
  /** When false, the fleet holds its opening state, failures included, until `tick` is called. */
  animate?: boolean;
  /** Delays the story until the clusters are watched, so that history records its first events. */
  awaitsWatch?: boolean;
  now?: () => number;
}

export interface DemoFleet {
  clusters: { cluster: SimulatedCluster; labels: Record<string, string> }[];
  /** Plays one second of the story. */
  tick(): void;
}

/** Aborting the signal stops the story and every server. */
export async function startDemoFleet(
  options: DemoOptions,
  signal: AbortSignal,
): Promise<DemoFleet> {
  const { seed = 1, clusters = DEFAULT_CLUSTERS, animate = true, now = Date.now } = options;
  if (!Number.isInteger(clusters) || clusters < 1) {
    throw new RangeError(`The demo needs a whole number of clusters, at least 1, not ${clusters}.`);
  }
  signal.throwIfAborted();
  // One listener on the caller's signal, however many servers there are.
  const running = new AbortController();
  setMaxListeners(0, running.signal);
  signal.addEventListener('abort', () => running.abort(signal.reason), { once: true });

  try {
    const worlds: World[] = [];
    for (let index = 0; index < clusters; index++) {
      const profile = clusterProfile(index);
      const { name, version } = profile;
      const metrics = !profile.neglected;
      const cluster = await startSimulatedCluster({ name, version, metrics }, running.signal);
      const site = new Site(cluster, profile, seed, now);
      worlds.push(populate(site, options.podsPerCluster ?? profile.pods));
    }
    running.signal.throwIfAborted();

    const threads = SCENES.map((scene) => scene(worlds));
    let second = 0;
    const tick = () => {
      second++;
      for (const play of threads) play(second);
    };
    if (animate) {
      const isWatched = () =>
        worlds.every(({ site }) => site.cluster.openWatches('deployments.apps') > 0);
      let timeout = options.awaitsWatch ? LONGEST_WAIT_SECONDS : 0;
      const timer = setInterval(() => {
        if (second > 0 || isWatched() || timeout-- <= 0) tick();
      }, SECOND);
      running.signal.addEventListener('abort', () => clearInterval(timer));
    }
    return {
      clusters: worlds.map(({ site: { cluster, profile } }) => ({
        cluster,
        labels: { env: profile.env, region: profile.region, provider: profile.provider },
      })),
      tick,
    };
  } catch (error) {
    running.abort();
    throw error;
  }
}
