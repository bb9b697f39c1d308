import type {
  V1PodDisruptionBudget,
  V1PriorityClass,
  V1ResourceQuota,
} from '@kubernetes/client-node';
import type { Health } from '@/lib/api/window';
import { falseCondition, isUnobserved } from '@/lib/kinds/conditions';
import { AGE, defineKind, type Wire } from '@/lib/kinds/define';
import { degraded, healthy, progressing } from '@/lib/kinds/health';

function budgetHealth(budget: Wire<V1PodDisruptionBudget>): Health {
  if (falseCondition(budget, 'DisruptionAllowed')?.reason === 'SyncFailed') {
    return degraded('SyncFailed');
  }
  if (isUnobserved(budget)) return progressing('SpecNotObserved');
  const { currentHealthy = 0, desiredHealthy = 0, disruptionsAllowed } = budget.status ?? {};
  // Pods without a controller are counted as healthy, though not as expected.
  if (!budget.status?.expectedPods && currentHealthy === 0) return healthy('NoPods');
  if (currentHealthy < desiredHealthy) return degraded('InsufficientPods');
  return healthy(disruptionsAllowed ? 'DisruptionAllowed' : 'NoDisruptionAllowed');
}

export const disruptionBudgets = defineKind<Wire<V1PodDisruptionBudget>>({
  columns: [
    { title: 'Min Available', read: ({ spec }) => `${spec?.minAvailable ?? 'N/A'}` },
    { title: 'Max Unavailable', read: ({ spec }) => `${spec?.maxUnavailable ?? 'N/A'}` },
    {
      title: 'Allowed Disruptions',
      type: 'number',
      read: ({ status }) => status?.disruptionsAllowed ?? 0,
    },
    AGE,
  ],
  health: budgetHealth,
});

function quotaUsage({ status }: Wire<V1ResourceQuota>, ofLimits: boolean): string {
  const { hard = {}, used = {} } = status ?? {};
  return Object.keys(hard)
    .filter((resource) => resource.startsWith('limits.') === ofLimits)
    .sort()
    .map((resource) => `${resource}: ${used[resource] ?? 0}/${hard[resource]}`)
    .join(', ');
}

export const resourceQuotas = defineKind<Wire<V1ResourceQuota>>({
  columns: [
    { title: 'Request', unique: true, read: (quota) => quotaUsage(quota, false) },
    { title: 'Limit', unique: true, read: (quota) => quotaUsage(quota, true) },
    AGE,
  ],
});

export const priorityClasses = defineKind<Wire<V1PriorityClass>>({
  columns: [
    { title: 'Value', type: 'number', read: ({ value }) => value ?? 0 },
    { title: 'Global-Default', read: ({ globalDefault }) => `${globalDefault ?? false}` },
    AGE,
    { title: 'PreemptionPolicy', read: ({ preemptionPolicy }) => preemptionPolicy },
  ],
});
