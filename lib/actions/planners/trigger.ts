import { randomBytes } from 'node:crypto';
import { Refusal } from '@/lib/actions/refusals';
import { listAt, textAt, valueAt, type ObjectMeta } from '@/lib/kube/object';
import type { LiveTarget, Plan } from './planner';

/** A Job's name becomes the value of a label. */
const LONGEST_JOB_NAME = 63;

function newJobName(cronJob: string): string {
  const suffix = `-manual-${randomBytes(3).toString('hex')}`;
  return cronJob.slice(0, LONGEST_JOB_NAME - suffix.length).replace(/[.-]+$/, '') + suffix;
}

/** As `kubectl create job --from`. The target names the Job, so that a second try starts no other. */
export async function trigger({ target, live, remote }: LiveTarget): Promise<Plan> {
  const { namespace, job: name = newJobName(target.name) } = target;
  const { uid } = live.metadata;
  const jobs = { kind: 'jobs.batch', namespace };
  const existing = target.job ? await remote.find({ ...jobs, name }) : undefined;
  if (existing) {
    throw existing.metadata.ownerReferences?.some((owner) => owner.uid === uid)
      ? new Refusal(`The Job ${name} has already been created.`, 'unchanged')
      : new Refusal(`A Job named ${name} exists, and is not of this CronJob.`);
  }
  const template = valueAt(live, 'spec', 'jobTemplate');
  const { labels, annotations } = (valueAt(template, 'metadata') ?? {}) as Partial<ObjectMeta>;
  const body = {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: {
      name,
      namespace,
      labels,
      annotations: { ...annotations, 'cronjob.kubernetes.io/instantiate': 'manual' },
      // Setting blockOwnerDeletion would need a permission on the CronJob's finalizers.
      ownerReferences: [
        { apiVersion: live.apiVersion, kind: live.kind, name: target.name, uid, controller: true },
      ],
    },
    spec: valueAt(template, 'spec'),
  };
  const policy = textAt(live, 'spec', 'concurrencyPolicy');
  const overlaps =
    listAt(live, 'status', 'active').length > 0 && ['Forbid', 'Replace'].includes(policy);
  return {
    write: { method: 'POST', body },
    address: jobs,
    summary: `Creates the Job ${name}.`,
    forecast: () => `Would create the Job ${name}.`,
    report: () => `Created the Job ${name}.`,
    pinned: { job: name },
    cautions: overlaps
      ? [
          `One of its Jobs is running. This one would run beside it, despite the concurrency policy ${policy}.`,
        ]
      : [],
  };
}
