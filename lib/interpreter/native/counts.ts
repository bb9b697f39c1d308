import { omitEmpty, type Field, type Fields } from './field';

/** The numbers of a status that add up across clusters. */
export interface Counts {
  /** Written even when they are zero. */
  required: string[];
  optional: string[];
}

export const COUNTS = {
  Deployment: {
    required: [],
    optional: [
      'replicas',
      'updatedReplicas',
      'readyReplicas',
      'availableReplicas',
      'unavailableReplicas',
    ],
  },
  ReplicaSet: { required: ['replicas'], optional: ['readyReplicas', 'availableReplicas'] },
  StatefulSet: {
    required: ['replicas', 'availableReplicas'],
    optional: ['readyReplicas', 'currentReplicas', 'updatedReplicas'],
  },
  DaemonSet: {
    required: [
      'currentNumberScheduled',
      'numberMisscheduled',
      'desiredNumberScheduled',
      'numberReady',
    ],
    optional: ['updatedNumberScheduled', 'numberAvailable', 'numberUnavailable'],
  },
  Job: { required: [], optional: ['active', 'succeeded', 'failed'] },
  PodDisruptionBudget: {
    required: ['disruptionsAllowed', 'currentHealthy', 'desiredHealthy', 'expectedPods'],
    optional: [],
  },
  HorizontalPodAutoscaler: { required: ['desiredReplicas'], optional: ['currentReplicas'] },
} satisfies Record<string, Counts>;

/** A status of the summed counts, laid over `others`. What is empty is left out, as Go does. */
export function summed(counts: Counts, statuses: Field[], others: Fields = {}): Fields {
  const sums = [...counts.required, ...counts.optional].map((key) => [
    key,
    statuses.reduce((sum, status) => sum + status.at(key).integer(), 0),
  ]);
  return omitEmpty({ ...others, ...Object.fromEntries(sums) }, counts.required);
}
