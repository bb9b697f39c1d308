import type { V1CronJob, V1Job } from '@kubernetes/client-node';
import type { Health } from '@/lib/api/window';
import { trueCondition } from '@/lib/kinds/conditions';
import { AGE, defineKind, type Wire } from '@/lib/kinds/define';
import { PODS_NOT_CREATED, degraded, healthy, progressing, suspended } from '@/lib/kinds/health';
import { lastWriteTime } from '@/lib/kinds/health-time';
import { humanDuration } from '@/lib/kube/values/duration';
import { formatSelector, NONE } from './format';
import { UNREAD_IN_TEMPLATE, containerColumns, SELECTOR, templateSpec } from './pod-template';

type Job = Wire<V1Job>;
type CronJob = Wire<V1CronJob>;

function jobStatus(job: Job): string {
  const holds = (type: string) => trueCondition(job, type);
  const outcome = ['Complete', 'Failed'].find(holds);
  if (outcome) return outcome;
  if (job.metadata?.deletionTimestamp) return 'Terminating';
  return ['Suspended', 'FailureTarget', 'SuccessCriteriaMet'].find(holds) ?? 'Running';
}

function completions({ spec, status }: Job): string {
  const done = `${status?.succeeded ?? 0}/${spec?.completions ?? 1}`;
  const parallelism = spec?.parallelism ?? 0;
  return spec?.completions === undefined && parallelism > 1 ? `${done} of ${parallelism}` : done;
}

/** A failed job has no completion time, so its duration runs on, as it does in kubectl. */
function jobDuration({ status }: Job): string | undefined {
  if (!status?.startTime || !status.completionTime) return status?.startTime;
  return humanDuration(Date.parse(status.completionTime) - Date.parse(status.startTime));
}

function jobHealth(job: Job): Health {
  if (trueCondition(job, 'Complete')) return healthy('Complete');
  const failure = trueCondition(job, 'Failed') ?? trueCondition(job, 'FailureTarget');
  if (failure) return degraded(failure.reason || 'Failed');
  if (job.spec?.suspend) return suspended('Suspended');
  const { failed, startTime, active, terminating } = job.status ?? {};
  if (failed) return progressing('Retrying');
  const wantsPods = startTime && job.spec?.parallelism !== 0 && jobStatus(job) === 'Running';
  return progressing(wantsPods && !active && !terminating ? PODS_NOT_CREATED : 'Running');
}

export const jobs = defineKind<Job>({
  columns: [
    { title: 'Status', read: jobStatus },
    { title: 'Completions', read: completions },
    { title: 'Duration', type: 'duration', read: jobDuration },
    AGE,
    ...containerColumns(templateSpec),
    // The selector contains the job's uid, so every value is different.
    { ...SELECTOR, unique: true },
  ],
  fields: { 'status.successful': ({ status }) => status?.succeeded ?? 0 },
  health: jobHealth,
  since: lastWriteTime,
  podSpec: templateSpec,
  unread: UNREAD_IN_TEMPLATE,
});

function cronJobHealth({ spec, status }: CronJob): Health {
  if (spec?.suspend) return suspended('Suspended');
  if (status?.active?.length) return healthy('Running');
  if (!status?.lastScheduleTime) return healthy('Scheduled');
  const succeededAt = Date.parse(status.lastSuccessfulTime ?? '');
  const succeeded = succeededAt >= Date.parse(status.lastScheduleTime);
  return succeeded ? healthy('LastRunSucceeded') : degraded('LastRunFailed');
}

function suspendCell({ spec }: CronJob): string {
  return spec?.suspend ? 'True' : 'False';
}

const cronPodSpec = ({ spec }: CronJob) => spec?.jobTemplate?.spec?.template?.spec;

export const cronJobs = defineKind<CronJob>({
  columns: [
    { title: 'Schedule', read: ({ spec }) => spec?.schedule },
    { title: 'Timezone', read: ({ spec }) => spec?.timeZone ?? NONE },
    { title: 'Suspend', read: suspendCell },
    { title: 'Active', type: 'number', read: ({ status }) => status?.active?.length ?? 0 },
    { title: 'Last Schedule', type: 'time', read: ({ status }) => status?.lastScheduleTime },
    AGE,
    ...containerColumns(cronPodSpec),
    { ...SELECTOR, read: ({ spec }) => formatSelector(spec?.jobTemplate?.spec?.selector) },
  ],
  health: cronJobHealth,
  since: ({ status }) => status?.lastScheduleTime,
  podSpec: cronPodSpec,
  unread: UNREAD_IN_TEMPLATE,
  traits: { lastSuccess: ({ status }) => status?.lastSuccessfulTime ?? null },
});
