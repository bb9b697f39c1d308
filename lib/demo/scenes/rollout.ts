import { cyclic } from '@/lib/demo/random';
import { claim, type World } from '@/lib/demo/world/world';
import type { Scene } from './scene';

function nextMinor(version: string): string {
  const [major, minor] = version.split('.');
  return `${major}.${Number(minor) + 1}.0`;
}

/** A release of checkout crosses the fleet a cluster at a time, production last; then the next. */
export const rollout: Scene = (worlds) => {
  const isProduction = (world: World) => world.site.profile.env === 'prod';
  const route = worlds
    .toSorted((left, right) => Number(isProduction(left)) - Number(isProduction(right)))
    .map((world) => claim(world, 'checkout'));
  let stop = 0;
  const begin = () => {
    const deployment = cyclic(route, stop++);
    deployment.release(nextMinor(deployment.workload.version));
    deployment.step();
    return deployment;
  };

  let current = begin();
  return () => {
    current.step();
    if (current.settled) current = begin();
  };
};
