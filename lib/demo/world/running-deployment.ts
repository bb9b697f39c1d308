import type { Workload } from '@/lib/demo/catalogue/workloads';
import {
  activePods,
  buildDeployment,
  buildReplicaSet,
  countReady,
  KEPT_REVISIONS,
  rolloutMargins,
  type DeploymentPlan,
  type ReplicaSetPlan,
} from '@/lib/demo/objects/deployment';
import type { PodPlan, PodState } from '@/lib/demo/objects/pod-plan';
import { imageOf } from '@/lib/demo/objects/pod-template';
import { suffixFrom } from '@/lib/demo/random';
import { DAY, HOUR, SECOND } from '@/lib/demo/time';
import type { NodePool } from './node-pool';
import type { Site } from './site';

/** A pod in passing takes its next step on one tick in this many, so that pods move out of step. */
const TICKS_PER_STEP = 3;

const NEXT: Partial<Record<PodState, PodState | 'gone'>> = {
  creating: 'starting',
  starting: 'ready',
  terminating: 'gone',
};

/** A deployment and its controllers. After `publish`, its statuses agree with its pods. */
export class RunningDeployment {
  readonly plan: DeploymentPlan;
  /** What was last written for each object, so that an unchanged one is not written again. */
  private readonly written = new WeakMap<object, string>();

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
      current: this.newReplicaSet(workload, revision, since),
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

  /** Begins a new revision, for `step` to roll out. */
  release(version: string, at = this.site.now()): void {
    const { plan } = this;
    plan.previous.push(plan.current);
    plan.current = this.newReplicaSet({ ...this.workload, version }, plan.current.revision + 1, at);
    plan.generation++;
    plan.progress = { state: 'rolling', since: at };
    for (const { identity } of plan.previous.splice(0, plan.previous.length - KEPT_REVISIONS)) {
      this.site.remove(identity);
    }
  }

  scale(replicas: number): void {
    this.plan.replicas = replicas;
    this.plan.generation++;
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
    if (this.settled && plan.progress.state === 'rolling') {
      plan.progress = { state: 'complete', since: this.site.now() };
    }
    this.publish();
  }

  publish(at = this.site.now()): void {
    const { plan, site } = this;
    const sets = [...plan.previous, plan.current];
    const summaries = sets.map((set) => {
      const pods = activePods(set);
      const summary = `${pods.length}/${countReady(pods)}`;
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
    const next = NEXT[pod.state];
    if (!next || this.site.random.between(1, TICKS_PER_STEP) > 1) return true;
    if (next === 'gone') this.pool.remove(pod);
    else this.pool.move(pod, next);
    return next !== 'gone';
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
    const outdated = previous.find((set) => activePods(set).length > 0);
    const shrinking = updated > replicas ? current : outdated;
    const leaving = shrinking && activePods(shrinking).at(-1);
    if (leaving && countReady(all) > replicas - unavailable) {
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

  private newReplicaSet(workload: Workload, revision: number, at: number): ReplicaSetPlan {
    const hash = suffixFrom(10, imageOf(workload));
    const name = `${workload.name}-${hash}`;
    const identity = this.site.identify('ReplicaSet', workload.namespace, name, at);
    return { identity, workload, hash, revision, generation: 1, pods: [] };
  }
}
