import { COUNTS, summed, type Counts } from './counts';
import { omitEmpty, type Field, type Fields } from './field';

/** The object's new status from its members' status items, or undefined to leave it as it is. */
export type Aggregate = (object: Field, items: Field[]) => Fields | undefined;

/** The statuses of the member clusters that have reported one. */
export function statusesOf(items: Field[]): Field[] {
  return items.map((item) => item.at('status')).filter((status) => status.isSet);
}

/** The times under a key, earliest first. */
export function timesOf(statuses: Field[], key: string): string[] {
  const times = statuses.map((status) => status.at(key).text()).filter(Boolean);
  return times.sort((one, other) => Date.parse(one) - Date.parse(other));
}

/**
 * The generation counts as observed once every member has observed its own, and has a template as
 * new as the object's. For a StatefulSet, Karmada holds the template against the member's instead.
 */
export function aggregateWorkload(
  counts: Counts,
  newAs: 'object' | 'member' = 'object',
): Aggregate {
  return (object, items) => {
    const generation = object.at('metadata', 'generation').integer();
    const statuses = statusesOf(items);
    const current = statuses.filter((status) => {
      const own = status.at('generation').integer();
      const template = status.at('resourceTemplateGeneration').integer();
      const isObserved = status.at('observedGeneration').integer() >= own;
      return isObserved && template >= (newAs === 'object' ? generation : own);
    });
    const observed = current.length === items.length && { observedGeneration: generation };
    return summed(counts, statuses, { ...object.at('status').record(), ...observed });
  };
}

export const aggregateCronJob: Aggregate = (_, items) => {
  const statuses = statusesOf(items);
  return omitEmpty({
    active: statuses.flatMap((status) => status.at('active').items()).map((job) => job.value),
    lastScheduleTime: timesOf(statuses, 'lastScheduleTime').at(-1),
    lastSuccessfulTime: timesOf(statuses, 'lastSuccessfulTime').at(-1),
  });
};

export const aggregatePod: Aggregate = (_, items) => {
  if (items.length === 0) return undefined;
  const containers = (list: string): Fields[] =>
    statusesOf(items).flatMap((status) => status.at(list).items().map(containerStatusOf));
  return omitEmpty({
    phase: firstPhase(items, ['Failed', 'Pending', 'Running', 'Succeeded']),
    initContainerStatuses: containers('initContainerStatuses'),
    containerStatuses: containers('containerStatuses'),
  });
};

/** Only readiness and state carry over. The API requires the other fields, so they are blank. */
function containerStatusOf(container: Field): Fields {
  const blank = { name: '', image: '', imageID: '', restartCount: 0, lastState: {} };
  const ready = container.at('ready').value === true;
  return { ...blank, ready, state: container.at('state').record() };
}

export const aggregateVolume: Aggregate = (_, items) =>
  omitEmpty({ phase: firstPhase(items, ['Failed', 'Pending', 'Available', 'Bound', 'Released']) });

/** A member that has not reported yet is pending. */
function firstPhase(items: Field[], order: string[]): string | undefined {
  const statuses = items.map((item) => item.at('status'));
  const phases = statuses.map((status) => (status.isSet ? status.at('phase').text() : 'Pending'));
  return order.find((phase) => phases.includes(phase));
}

export const aggregateClaim: Aggregate = (_, items) => {
  const phases = statusesOf(items).map((status) => status.at('phase').text());
  if (phases.includes('Lost')) return { phase: 'Lost' };
  return omitEmpty({ phase: phases.findLast((phase) => phase !== 'Bound') ?? 'Bound' });
};

export const aggregateBudget: Aggregate = (_, items) => {
  const evictions = items.flatMap((item) => {
    const pods = item.at('status', 'disruptedPods').entries();
    return pods.map(([pod, time]) => [`${item.at('clusterName').text()}/${pod}`, time.text()]);
  });
  const disruptedPods = Object.fromEntries(evictions);
  return summed(COUNTS.PodDisruptionBudget, statusesOf(items), { disruptedPods });
};

export const aggregateAutoscaler: Aggregate = (_, items) =>
  summed(COUNTS.HorizontalPodAutoscaler, statusesOf(items));
