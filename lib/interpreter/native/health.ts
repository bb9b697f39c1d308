import type { Field } from './field';

export function isRolledOut(workload: Field): boolean {
  const updated = count(workload, 'updatedReplicas');
  const wanted = workload.at('spec', 'replicas').integer();
  return (
    isObserved(workload) && updated >= wanted && count(workload, 'availableReplicas') >= updated
  );
}

export function isReplicaSetAvailable(set: Field): boolean {
  return isObserved(set) && count(set, 'availableReplicas') >= set.at('spec', 'replicas').integer();
}

export function isDaemonSetRolledOut(set: Field): boolean {
  const updated = count(set, 'updatedNumberScheduled');
  const wanted = count(set, 'desiredNumberScheduled');
  return isObserved(set) && updated >= wanted && count(set, 'numberAvailable') >= updated;
}

export function hasAddress(object: Field): boolean {
  const entries = object.at('status', 'loadBalancer', 'ingress').items();
  return entries.some((entry) => entry.at('ip').text() || entry.at('hostname').text());
}

export function isLoadBalancer(service: Field): boolean {
  return service.at('spec', 'type').text() === 'LoadBalancer';
}

export function isServiceReachable(service: Field): boolean {
  return !isLoadBalancer(service) || hasAddress(service);
}

export function isBound(claim: Field): boolean {
  return claim.at('status', 'phase').text() === 'Bound';
}

export function isPodHealthy(pod: Field): boolean {
  const status = pod.at('status');
  const phase = status.at('phase').text();
  return phase === 'Succeeded' || (phase === 'Running' && hasCondition(status, 'Ready'));
}

export function isBudgetMet(budget: Field): boolean {
  return count(budget, 'currentHealthy') >= count(budget, 'desiredHealthy');
}

export function hasCondition(status: Field, type: string): boolean {
  const conditions = status.at('conditions').items();
  return conditions.some(
    (one) => one.at('type').text() === type && one.at('status').text() === 'True',
  );
}

function isObserved(object: Field): boolean {
  return count(object, 'observedGeneration') === object.at('metadata', 'generation').integer();
}

function count(object: Field, key: string): number {
  return object.at('status', key).integer();
}
