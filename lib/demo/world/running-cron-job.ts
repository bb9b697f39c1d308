import type { ScheduledWorkload } from '@/lib/demo/catalogue/workloads';
import { buildCronJob, buildJob, isFinished } from '@/lib/demo/objects/batch';
import { JOB_FAILURE, KEPT_JOBS } from '@/lib/demo/objects/batch';
import type { Identity } from '@/lib/demo/objects/metadata';
import type { PodPlan, PodState } from '@/lib/demo/objects/pod-plan';
import { MINUTE, SECOND } from '@/lib/demo/time';
import { valueAt, type KubeObject } from '@/lib/kube/object';
import type { NodePool } from './node-pool';
import type { Site } from './site';

const START_SECONDS = 3;
const RUN_SECONDS = 25;

/** The part of its interval that has passed since the last run when the story opens. */
const ELAPSED_AT_START = 0.75;

/** Jobs are named for their minute. Counting from a fixed one keeps the names free of the clock. */
const FIRST_MINUTE = 29_400_480;

/** A cron job with its recent jobs, each of which has one pod. */
export class RunningCronJob {
  readonly runs: PodPlan[] = [];
  private readonly identity: Identity;
  private started = 0;
  /** The CronJob as a visitor last wrote it, or null once a visitor has deleted it. */
  private edited: KubeObject | null | undefined;
  /** The pods of Jobs that a visitor has triggered, with the seconds for which each has run. */
  private readonly triggered = new Map<PodPlan, number>();

  constructor(
    private readonly site: Site,
    private readonly pool: NodePool,
    private readonly workload: ScheduledWorkload,
    lastOutcome: 'succeeded' | 'failed',
  ) {
    this.identity = site.identify('CronJob', workload.namespace, workload.name);
    for (let back = workload.suspended ? 0 : KEPT_JOBS; back > 0; back--) {
      const at = site.now() - (back - 1 + ELAPSED_AT_START) * workload.everyMinutes * MINUTE;
      this.run(back === 1 ? lastOutcome : 'succeeded', at, at + RUN_SECONDS * SECOND);
    }
    this.publish();
    site.cluster.onWrite(({ before, after }) => {
      const { uid, ownerReferences } = before.metadata;
      if (uid === this.identity.uid) this.edited = after ?? null;
      if (before === after && ownerReferences?.[0]?.uid === this.identity.uid) this.adopt(after);
    });
  }

  step(second: number): void {
    for (const [pod, seconds] of this.triggered) this.stepTriggered(pod, seconds + 1);
    const isSuspended =
      this.edited === undefined
        ? this.workload.suspended
        : this.edited === null || valueAt(this.edited, 'spec', 'suspend');
    const interval = this.workload.everyMinutes * 60;
    const intoRun = (second + interval * ELAPSED_AT_START) % interval;
    const latest = this.runs.at(-1);
    if (intoRun === 0 && !isSuspended) this.run('creating', this.site.now(), this.site.now());
    else if (!latest || isFinished(latest)) return;
    else if (intoRun === START_SECONDS) this.move(latest, 'ready');
    else if (intoRun === RUN_SECONDS) this.move(latest, 'succeeded');
    else return;
    this.publish();
  }

  private run(state: PodState, at: number, since: number): void {
    const { site, workload } = this;
    const { namespace } = workload;
    const name = `${workload.name}-${FIRST_MINUTE + this.started++ * workload.everyMinutes}`;
    const owner = site.identify('Job', namespace, name, at);
    this.runs.push(this.startJob(owner, state, since));
  }

  private adopt({ metadata: { name, uid = '' } }: KubeObject): void {
    const now = this.site.now();
    const owner = { ...this.site.identify('Job', this.workload.namespace, name, now), uid };
    this.triggered.set(this.startJob(owner, 'creating', now), 0);
  }

  private stepTriggered(pod: PodPlan, seconds: number): void {
    this.triggered.set(pod, seconds);
    if (seconds !== START_SECONDS && seconds !== RUN_SECONDS) return;
    this.pool.move(pod, seconds === START_SECONDS ? 'ready' : 'succeeded');
    this.publishJob(pod);
    if (seconds === RUN_SECONDS) this.triggered.delete(pod);
  }

  private startJob(owner: Identity, state: PodState, since: number): PodPlan {
    const { site, workload } = this;
    const { namespace, name, createdAt } = owner;
    const identity = site.identify('Pod', namespace, `${name}-${site.random.suffix(5)}`, createdAt);
    const labels = {
      'batch.kubernetes.io/controller-uid': owner.uid,
      'batch.kubernetes.io/job-name': name,
    };
    const pod = this.pool.start({ identity, workload, owner, labels, state, since });
    this.publishJob(pod);
    return pod;
  }

  private move(pod: PodPlan, state: PodState): void {
    this.pool.move(pod, state);
    this.publishJob(pod);
    const oldest = isFinished(pod) && this.runs.length > KEPT_JOBS && this.runs.shift();
    if (!oldest) return;
    this.pool.remove(oldest);
    this.site.remove(oldest.owner);
  }

  private publishJob(pod: PodPlan): void {
    this.site.put(buildJob(pod, this.identity));
    if (!isFinished(pod)) return;
    const outcome =
      pod.state === 'failed'
        ? ({ type: 'Warning', ...JOB_FAILURE } as const)
        : ({ type: 'Normal', reason: 'Completed', message: 'Job completed' } as const);
    this.site.report(pod.owner, { ...outcome, component: 'job-controller' }, pod.since);
  }

  private publish(): void {
    if (this.edited === null) return;
    const built = buildCronJob(this.identity, this.workload, this.runs);
    this.site.put(this.edited ? { ...this.edited, status: built.status } : built);
  }
}
