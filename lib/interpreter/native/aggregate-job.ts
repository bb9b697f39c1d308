import { statusesOf, timesOf, type Aggregate } from './aggregate';
import { COUNTS, summed } from './counts';
import type { Field, Fields } from './field';
import { hasCondition } from './health';

/** A Job that has finished keeps its status. */
export const aggregateJob: Aggregate = (job, items) => {
  const own = job.at('status');
  if (hasCondition(own, 'Complete') || hasCondition(own, 'Failed')) return undefined;
  const statuses = statusesOf(items);
  const onceAllHave = (key: string): string[] => {
    const times = timesOf(statuses, key);
    return times.length === items.length ? times : [];
  };
  return summed(COUNTS.Job, statuses, {
    conditions: conditionsOf(items),
    startTime: own.at('startTime').text() || onceAllHave('startTime')[0],
    completionTime: onceAllHave('completionTime').at(-1),
  });
};

/** The reasons and messages are values that Karmada writes, and tools match on them. */
function conditionsOf(items: Field[]): Fields[] {
  const having = (type: string): Field[] =>
    items.filter((item) => hasCondition(item.at('status'), type));
  const allHave = (type: string): boolean =>
    items.length > 0 && having(type).length === items.length;

  const failed = having('Failed').map((item) => item.at('clusterName').text());
  if (failed.length > 0) {
    const message = `Job executed failed in member clusters ${failed.join(',')}`;
    return [condition('Failed', 'JobFailed', message)];
  }
  if (!allHave('Complete')) return [];
  const complete = condition('Complete', 'Completed', 'Job completed');
  if (!allHave('SuccessCriteriaMet')) return [complete];
  const message = 'All member clusters have met success criteria';
  return [complete, condition('SuccessCriteriaMet', 'CompletionsReached', message)];
}

function condition(type: string, reason: string, message: string): Fields {
  const now = new Date().toISOString().replace(/\.\d+Z$/, 'Z');
  return { type, status: 'True', lastProbeTime: now, lastTransitionTime: now, reason, message };
}
