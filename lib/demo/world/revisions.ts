import type { Workload } from '@/lib/demo/catalogue/workloads';
import {
  KEPT_REVISIONS,
  type DeploymentPlan,
  type ReplicaSetPlan,
} from '@/lib/demo/objects/deployment';
import { imageOf, podTemplateOf } from '@/lib/demo/objects/pod-template';
import { suffixFrom } from '@/lib/demo/random';
import { isSameJson } from '@/lib/kube/diff/merge-patch';
import type { Site } from './site';

export function newReplicaSet(
  site: Site,
  workload: Workload,
  { revision, at, template }: { revision: number; at: number; template?: object },
): ReplicaSetPlan {
  const hash = suffixFrom(10, template ? JSON.stringify(template) : imageOf(workload));
  const identity = site.identify('ReplicaSet', workload.namespace, `${workload.name}-${hash}`, at);
  return {
    identity,
    workload,
    hash,
    revision,
    generation: 1,
    pods: [],
    template: template ?? JSON.parse(JSON.stringify(podTemplateOf(workload))),
  };
}

/**
 * Makes a template the current one. As in Kubernetes, an old ReplicaSet with that template is
 * reused.
 */
export function beginRevision(
  site: Site,
  plan: DeploymentPlan,
  workload: Workload,
  { at, template }: { at: number; template?: object },
): void {
  const revision = plan.current.revision + 1;
  const earlier = plan.previous.find((set) => isSameJson(set.template, template));
  plan.previous = [...plan.previous.filter((set) => set !== earlier), plan.current];
  plan.current = earlier ?? newReplicaSet(site, workload, { revision, at, template });
  plan.current.revision = revision;
  plan.progress = { state: 'rolling', since: at };
  const spent = plan.previous.slice(0, -KEPT_REVISIONS).filter(({ pods }) => pods.length === 0);
  for (const { identity } of spent) site.remove(identity);
  plan.previous = plan.previous.filter((set) => !spent.includes(set));
}
