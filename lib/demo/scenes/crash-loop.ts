import type { PodState } from '@/lib/demo/objects/pod-plan';
import { cyclic } from '@/lib/demo/random';
import { claim } from '@/lib/demo/world/world';
import type { Scene } from './scene';

/** Far shorter than a kubelet's back-off, so that a visitor sees the restarts climb. */
const CYCLE_SECONDS = 30;
const STATE_AT: Record<number, PodState> = { 10: 'starting', 14: 'crashed', 16: 'crash-back-off' };

/** Up to two fraud-check pods in the first cluster keep running out of memory. */
export const crashLoop: Scene = (worlds) => {
  const world = cyclic(worlds, 0);
  const deployment = claim(world, 'fraud-check');
  const pods = deployment.plan.current.pods.slice(0, 2);
  for (const pod of pods) {
    pod.restarts = world.site.random.between(9, 24);
    world.pool.move(pod, 'crash-back-off');
  }
  deployment.publish();

  return (second) => {
    pods.forEach((pod, index) => {
      const state = STATE_AT[(second + index * 17) % CYCLE_SECONDS];
      if (!state) return;
      if (state === 'starting') pod.restarts++;
      world.pool.move(pod, state);
    });
  };
};
