import { CoreV1Api, KubeConfig, makeInformer } from '@kubernetes/client-node';
import { setTimeout } from 'node:timers/promises';
import { answerCalls } from '@/bench/child';
import { SETTLE_MS } from '@/bench/statistics';

/** One informer of pods for each context, as a dashboard built on client-node would have. */
async function run(kubeconfig: string): Promise<{ seconds: number; pods: number; bytes: number }> {
  const load = (): KubeConfig => {
    const config = new KubeConfig();
    config.loadFromFile(kubeconfig);
    return config;
  };
  const start = performance.now();
  const informers = load().contexts.map(({ name }) => {
    const config = load();
    config.setCurrentContext(name);
    const api = config.makeApiClient(CoreV1Api);
    return makeInformer(config, '/api/v1/pods', () => api.listPodForAllNamespaces());
  });
  await Promise.all(informers.map((informer) => informer.start()));
  const seconds = (performance.now() - start) / 1000;
  await setTimeout(SETTLE_MS);
  const pods = informers.reduce((sum, informer) => sum + informer.list().length, 0);
  return { seconds, pods, bytes: process.memoryUsage.rss() };
}

export type InformerCalls = { run: typeof run };

answerCalls({ run });
