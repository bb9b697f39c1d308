import { type Workload, isBadRelease } from '@/lib/demo/catalogue/workloads';
import {
  activePods,
  buildDeployment,
  buildReplicaSet,
  countReady,
  rolloutMargins,
  type DeploymentPlan,
  type ReplicaSetPlan,
  KEPT_REVISIONS,
} from '@/lib/demo/objects/deployment';
import type { PodPlan, PodState } from '@/lib/demo/objects/pod-plan';
import { imageOf, podTemplateOf } from '@/lib/demo/objects/pod-template';
import { suffixFrom } from '@/lib/demo/random';
import { DAY, HOUR, SECOND } from '@/lib/demo/time';
import { isSameJson } from '@/lib/kube/diff/merge-patch';
import { isRecord, textAt, valueAt, type KubeObject } from '@/lib/kube/object';
import type { NodePool } from './node-pool';
import type { Site } from './site';

/** The most replicas that the nodes have room for. */
const MOST_REPLICAS = 60;

/** A deployment and its controllers. After `publish`, its statuses agree with its pods. */
export class RunningDeployment {
  readonly plan: DeploymentPlan;
  /** What was last written for each object, so that an unchanged one is not written again. */
  private readonly written = new WeakMap<object, string>();
  private isDeleted = false;

  constructor(
    private readonly site: Site,
    private readonly pool: NodePool,
    workload: Workload,
    readonly usualReplicas: number,
    { state, since }: { state: PodState; since: number } = {
      state: 'ready',
      since: site.ago(5 * HOUR, 20 * DAY),
    },
  ) {
    const revision = site.random.between(3, 60);
    this.plan = {
      identity: site.identify('Deployment', workload.namespace, workload.name),
      replicas: usualReplicas,
      generation: revision,
      current: newReplicaSet(site, workload, { revision, at: since }),
      previous: [],
      progress: { state: state === 'ready' ? 'complete' : 'stalled', since },
    };
    for (let count = 0; count < usualReplicas; count++) {
      const createdAt = state === 'ready' ? site.ago(HOUR, 40 * DAY) : since;
      this.addPod(state, Math.max(since, createdAt));
    }
    this.publish(since);
  }

  get workload(): Workload {
    return this.plan.current.workload;
  }

  /** Whether it has just the pods that it wants, all ready and of the current revision. */
  get settled(): boolean {
    const { current, previous, replicas } = this.plan;
    const exact = current.pods.length === replicas && countReady(current.pods) === replicas;
    return exact && previous.every(({ pods }) => pods.length === 0);
  }

  /** Begins a new revision, for `step` to roll out. The story leaves a visitor's edit alone. */
  release(version: string, at = this.site.now()): void {
    if (this.plan.edited) return;
    beginRevision(this.site, this.plan, { ...this.workload, version }, { at });
    this.plan.generation++;
  }

  scale(replicas: number): void {
    if (this.plan.edited) return;
    this.plan.replicas = replicas;
    this.plan.generation++;
  }

  /** Adopts the spec that a visitor has written. */
  adopt(edited: KubeObject): void {
    const { plan, site } = this;
    const replicas = Math.min(Number(valueAt(edited, 'spec', 'replicas') ?? 1), MOST_REPLICAS);
    Object.assign(plan, { edited, replicas, generation: edited.metadata.generation });
    const template = valueAt(edited, 'spec', 'template');
    if (valueAt(edited, 'spec', 'paused') === true) return;
    if (!isRecord(template) || isSameJson(template, plan.current.template)) return;
    const containers = valueAt(template, 'spec', 'containers');
    const image = textAt(Array.isArray(containers) && containers[0], 'image');
    const workload = { ...this.workload, version: image.split(':').at(-1)! };
    beginRevision(site, plan, workload, { at: site.now(), template });
  }

  /** Handles a visitor's deletion of a pod. Returns whether the pod belonged to this deployment. */
  losePod(uid: string | undefined): boolean {
    for (const set of [...this.plan.previous, this.plan.current]) {
      const index = set.pods.findIndex(({ identity }) => identity.uid === uid);
      if (index < 0) continue;
      this.pool.remove(set.pods.splice(index, 1)[0]!);
      return true;
    }
    return false;
  }

  /** Handles a visitor's deletion of the deployment, by deleting its ReplicaSets and pods. */
  collect(deleted: KubeObject): void {
    const { plan, site } = this;
    for (const set of [...plan.previous, plan.current]) {
      for (const pod of set.pods.splice(0)) this.pool.remove(pod);
      site.remove(set.identity);
    }
    site.remove(plan.identity);
    Object.assign(plan, { edited: deleted, replicas: 0 });
    this.isDeleted = true;
  }

  addPod(state: PodState, at = this.site.now()): PodPlan {
    const { identity: owner, workload, hash, pods } = this.plan.current;
    let name: string;
    do name = `${owner.name}-${this.site.random.suffix(5)}`;
    while (this.site.cluster.get('pods', owner.namespace, name));
    const identity = this.site.identify('Pod', owner.namespace, name, at);
    const since = state === 'ready' ? at + 8 * SECOND : at;
    const labels = { 'pod-template-hash': hash };
    const pod = this.pool.start({ identity, workload, owner, labels, state, since });
    pods.push(pod);
    return pod;
  }

  /** One tick of progress towards the wanted revision and size. */
  step(): void {
    const { plan } = this;
    for (const set of [...plan.previous, plan.current]) {
      set.pods = set.pods.filter((pod) => this.advance(pod));
    }
    this.reconcile();
    if (this.settled && plan.progress.state !== 'complete') {
      plan.progress = { state: 'complete', since: this.site.now() };
    }
    this.publish();
  }

  publish(at = this.site.now()): void {
    if (this.isDeleted) return;
    const { plan, site } = this;
    const sets = [...plan.previous, plan.current];
    const summaries = sets.map((set) => {
      const pods = activePods(set);
      const summary = `${set.revision} ${pods.length}/${countReady(pods)}`;
      if (this.changed(set, summary)) site.put(buildReplicaSet(set, plan.identity, at));
      return summary;
    });
    if (this.changed(plan, [plan.generation, plan.progress.state, ...summaries].join())) {
      site.put(buildDeployment(plan, at));
    }
  }

  private changed(subject: object, summary: string): boolean {
    const before = this.written.get(subject);
    this.written.set(subject, summary);
    return before !== summary;
  }

  /** Returns whether the pod still exists. */
  private advance(pod: PodPlan): boolean {
    const step = nextStep(pod);
    if (!step || this.site.random.between(1, step.ticks) > 1) return true;
    if (pod.state === 'crash-back-off') pod.restarts++;
    if (step.to === 'gone') this.pool.remove(pod);
    else this.pool.move(pod, step.to);
    return step.to !== 'gone';
  }

  private reconcile(): void {
    const { current, previous, replicas } = this.plan;
    const { surge, unavailable } = rolloutMargins(replicas);
    const all = [...previous, current].flatMap(activePods);
    const updated = activePods(current).length;
    if (updated < replicas && all.length < replicas + surge) {
      this.addPod('creating');
      this.noteScaling(current, 'up');
    }
    const outdated = previous.findLast((set) => activePods(set).length > 0);
    const shrinking = updated > replicas ? current : outdated;
    const leaving = shrinking && activePods(shrinking).at(-1);
    if (leaving && (leaving.state !== 'ready' || countReady(all) > replicas - unavailable)) {
      this.pool.move(leaving, 'terminating');
      this.noteScaling(shrinking, 'down');
    }
  }

  private noteScaling(set: ReplicaSetPlan, direction: 'up' | 'down'): void {
    set.generation++;
    this.site.report(this.plan.identity, {
      type: 'Normal',
      reason: 'ScalingReplicaSet',
      message: `Scaled ${direction} replica set ${set.identity.name} to ${activePods(set).length}`,
      component: 'deployment-controller',
    });
  }
}

/** A pod takes the step on one tick in `ticks`, so that pods do not move together. */
interface Step {
  to: PodState | 'gone';
  ticks: number;
}

const SOUND: Partial<Record<PodState, Step>> = {
  creating: { to: 'starting', ticks: 3 },
  starting: { to: 'ready', ticks: 3 },
  terminating: { to: 'gone', ticks: 3 },
};

const CRASHING: typeof SOUND = {
  ...SOUND,
  starting: { to: 'crashed', ticks: 1 },
  crashed: { to: 'crash-back-off', ticks: 2 },
  'crash-back-off': { to: 'starting', ticks: 40 },
};

/** What a pod does next by itself, if anything. */
function nextStep({ workload, state }: PodPlan): Step | undefined {
  return (isBadRelease(workload) ? CRASHING : SOUND)[state];
}

function newReplicaSet(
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
function beginRevision(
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
