import type { Results } from '@/lib/api/features/interpreter-operations';
import { withValue, type Field, type Fields } from './field';
import { requirementsOf } from './pod-requirements';

export function workloadReplicas(workload: Field): Results {
  const spec = workload.at('spec');
  return replicasOf(spec.at('replicas').integer(), spec.at('template', 'spec'));
}

export function jobReplicas(job: Field): Results {
  const spec = job.at('spec');
  const completions = spec.at('completions');
  const most = completions.isSet ? completions.integer() : Infinity;
  return replicasOf(Math.min(spec.at('parallelism').integer(), most), spec.at('template', 'spec'));
}

export function podReplicas(pod: Field): Results {
  return replicasOf(1, pod.at('spec'));
}

function replicasOf(replica: number, podSpec: Field): Results {
  const requires = requirementsOf(podSpec);
  return { replica, requires: Object.keys(requires).length > 0 ? requires : null };
}

/** As in Karmada, an object that leaves this field of its spec unset stays as it is. */
export function reviseField(key: string): (object: Field, replicas: number) => Fields {
  return (object, replicas) =>
    object.at('spec', key).isSet ? withValue(object, ['spec', key], replicas) : object.record();
}
