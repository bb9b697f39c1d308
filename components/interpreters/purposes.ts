import type { Purpose } from '@/lib/api/features/interpreter-operations';

/** In the order of the tabs: first what Fleetglass shows, then what only Karmada uses. */
export const PURPOSE_TEXTS: Record<Purpose, { title: string; hint: string }> = {
  InterpretHealth: {
    title: 'Health',
    hint: 'Return true for Healthy and false for Degraded.',
  },
  InterpretReplica: {
    title: 'Replicas',
    hint: 'Return how many replicas there are, then what each requires.',
  },
  InterpretComponent: {
    title: 'Components',
    hint: 'Return the parts, each with a name, replicas and requirements.',
  },
  InterpretStatus: {
    title: 'Status',
    hint: 'Return the part of the status that is worth showing.',
  },
  InterpretDependency: {
    title: 'Dependencies',
    hint: 'Return the objects that it needs, by name or label selector.',
  },
  Retain: {
    title: 'Retain',
    hint: 'Return the desired object with what the member cluster may keep.',
  },
  ReviseReplica: {
    title: 'Revise',
    hint: 'Return the object with the given number of replicas.',
  },
  AggregateStatus: {
    title: 'Aggregate',
    hint: 'Return the object with one status made from those of its clusters.',
  },
  ArgoHealth: {
    title: 'Argo CD health',
    hint: 'Read the global obj, and return a status and a message.',
  },
};

export const PURPOSE_ORDER = Object.keys(PURPOSE_TEXTS) as Purpose[];
