import { COUNTS, summed, type Counts } from './counts';
import { omitEmpty, type Field, type Fields } from './field';
import { isLoadBalancer, hasCondition } from './health';

/** The object's new status from its members' status items, or undefined to leave it as it is. */
export type Aggregate = (object: Field, items: Field[]) => Fields | undefined;

/** The statuses of the member clusters that have reported one. */
export function statusesOf(items: Field[]): Field[] {
  return items.map((item) => item.at('status')).filter((status) => status.isSet);
}

/** The times under a key, earliest first. */
function timesOf(statuses: Field[], key: string): string[] {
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

/** Each member's address once, with the union of its ports, in an order that does not flap. */
export const aggregateAddresses: Aggregate = (_, items) => {
  const entries = statusesOf(items).flatMap((status) =>
    status.at('loadBalancer', 'ingress').items(),
  );
  const ingress = sortedGroups(entries, addressKey).map((same): Fields =>
    omitEmpty({ ...same[0].record(), ports: portsOf(same) }),
  );
  return { loadBalancer: omitEmpty({ ingress }) };
};

export const aggregateService: Aggregate = (service, items) =>
  isLoadBalancer(service) ? aggregateAddresses(service, items) : undefined;

function portsOf(addresses: Field[]): unknown[] {
  const ports = addresses.flatMap((address) => address.at('ports').items());
  return sortedGroups(ports, portKey).map(([port]) => port.value);
}

/** Addresses with a host name come first. */
function addressKey(address: Field): string[] {
  const parts = ['hostname', 'ip', 'ipMode'].map((key) => address.at(key).text());
  return [parts[0] ? 'named' : 'unnamed', ...parts];
}

function portKey(port: Field): string[] {
  const number = String(port.at('port').integer()).padStart(5, '0');
  return [number, port.at('protocol').text(), port.at('error').text()];
}

function sortedGroups(fields: Field[], keyOf: (field: Field) => string[]): [Field, ...Field[]][] {
  const groups = new Map<string, [Field, ...Field[]]>();
  for (const field of fields) {
    const key = keyOf(field).join('\0');
    const group = groups.get(key);
    if (group) group.push(field);
    else groups.set(key, [field]);
  }
  return [...groups].sort(([one], [other]) => (one < other ? -1 : 1)).map(([, group]) => group);
}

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
