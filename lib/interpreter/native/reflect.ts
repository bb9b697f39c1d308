import { COUNTS, summed, type Counts } from './counts';
import type { Field, Fields } from './field';
import { isLoadBalancer } from './health';

type Reflect = (object: Field) => Fields | null;

const TEMPLATE_GENERATION = 'resourcetemplate.karmada.io/generation';

export function reflectWhole(object: Field): Fields | null {
  const status = object.at('status');
  return status.isSet ? status.record() : null;
}

/** The counts, and these other fields of the status. */
export function reflectCounts(counts: Counts, ...keys: string[]): Reflect {
  return (object) => {
    const status = object.at('status');
    const others = Object.fromEntries(keys.map((key) => [key, status.at(key).value]));
    return status.isSet ? summed(counts, [status], others) : null;
  };
}

/**
 * Like `reflectCounts`, with the generations by which aggregation tells whether a member cluster is
 * up to date.
 */
export function reflectWorkload(counts: Counts, ...keys: string[]): Reflect {
  return (object) => {
    const reflected = reflectCounts(counts, ...keys)(object);
    if (!reflected) return null;
    const generation = object.at('metadata', 'generation').integer();
    const resourceTemplateGeneration = templateGenerationOf(object);
    const status = {
      ...(generation !== 0 && { generation }),
      ...(resourceTemplateGeneration !== 0 && { resourceTemplateGeneration }),
      ...reflected,
    };
    return Object.keys(status).length > 0 ? status : null;
  };
}

export const reflectJob = reflectCounts(COUNTS.Job, 'conditions', 'startTime', 'completionTime');

export function reflectService(service: Field): Fields | null {
  const status = service.at('status');
  if (!isLoadBalancer(service) || !status.isSet) return null;
  return { loadBalancer: status.at('loadBalancer').record() };
}

/** Zero for an object that Karmada did not place, which is most of any fleet. */
function templateGenerationOf(object: Field): number {
  const annotation = object.at('metadata', 'annotations', TEMPLATE_GENERATION);
  if (!/^([+-]?\d+)?$/.test(annotation.text())) throw annotation.mistyped('a whole number');
  return Number(annotation.text());
}
