import { Refusal } from '@/lib/actions/refusals';
import type { ActionOf } from '@/lib/api/features/actions';
import { listSome } from '@/lib/clusters/status';
import { listAt, textAt, valueAt } from '@/lib/kube/object';
import { containerImages, podSpecPath } from '@/lib/kube/workloads';
import { atVersionOf, patchWith, type Planner } from './planner';

export function setImage({ container, image }: ActionOf<'set-image'>): Planner {
  return ({ target, live }) => {
    const containers = containerImages(live, target.kind);
    const found = containers.find(({ name }) => name === container);
    if (!found) {
      const names = listSome(containers.map(({ name }) => name));
      throw new Refusal(`It has no container named ${container}, only ${names}.`);
    }
    if (found.image === image) throw new Refusal('It already has that image.', 'unchanged');
    const path = [...podSpecPath(target.kind), found.list];
    const items = listAt(live, ...path).map((one) =>
      textAt(one, 'name') === container ? { ...(one as object), image } : one,
    );
    const change = path.reduceRight<object>((inner, key) => ({ [key]: inner }), items);
    const isPaused = valueAt(live, 'spec', 'paused') === true;
    return atVersionOf(live, {
      ...patchWith(live, change, `Sets the image of ${container} to ${image}.`),
      forecast: () => `Would set the image of ${container} to ${image}.`,
      report: () => `Set the image of ${container} to ${image}.`,
      cautions: isPaused
        ? ['Its rollout is paused, so no pod gets the image until it is resumed.']
        : [],
    });
  };
}
