import { cyclic } from '@/lib/demo/random';
import { MINUTE } from '@/lib/demo/time';
import { claim } from '@/lib/demo/world/world';
import type { Scene } from './scene';

const RETRY_SECONDS = 40;

/** A release of indexer in the fourth cluster is stuck on a tag that was never pushed. */
export const imagePull: Scene = (worlds) => {
  const world = cyclic(worlds, 3);
  const deployment = claim(world, 'indexer');
  const releasedAt = world.site.ago(25 * MINUTE, 45 * MINUTE);
  deployment.release('6.3.0-rc1', releasedAt);
  const pod = deployment.addPod('pull-failed', releasedAt);
  world.pool.move(pod, 'pull-back-off');
  deployment.plan.progress = { state: 'stalled', since: releasedAt + 10 * MINUTE };
  deployment.publish();

  return (second) => {
    if (second % RETRY_SECONDS === 20) world.pool.move(pod, 'pull-failed');
    if (second % RETRY_SECONDS === 26) world.pool.move(pod, 'pull-back-off');
  };
};
