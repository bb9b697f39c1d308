import type {
  V2HorizontalPodAutoscaler,
  V2MetricSpec,
  V2MetricStatus,
} from '@kubernetes/client-node';
import type { Health } from '@/lib/api/window';
import { type AutoscalerV1, conditionsOfV1, metricsOfV1 } from './autoscaling-v1';
import { conditionOf, falseCondition, trueCondition, type WithConditions } from './conditions';
import { AGE, type ColumnDefinition, defineKind, type Wire } from './define';
import { abridge, NONE, UNKNOWN } from './format';
import { degraded, healthy, progressing, suspended } from './verdicts';

type Autoscaler = Wire<V2HorizontalPodAutoscaler>;

export const AUTOSCALERS = 'horizontalpodautoscalers.autoscaling';

const percent = (value: number | undefined) => (value === undefined ? undefined : `${value}%`);

function formatMetric(metric: Wire<V2MetricSpec>, status: Wire<V2MetricStatus> = {}): string {
  const { type } = metric;
  if (type === 'Pods') {
    return `${status.pods?.current?.averageValue ?? UNKNOWN}/${metric.pods?.target?.averageValue}`;
  }
  if (type === 'Object' || type === 'External') {
    const source = type === 'Object' ? 'object' : 'external';
    const { target } = metric[source] ?? {};
    const { current } = status[source] ?? {};
    if (!target?.averageValue) return `${current?.value ?? UNKNOWN}/${target?.value}`;
    return `${current?.averageValue ?? UNKNOWN}/${target.averageValue} (avg)`;
  }
  if (type === 'Resource' || type === 'ContainerResource') {
    const source = type === 'Resource' ? 'resource' : 'containerResource';
    const { name, target } = metric[source] ?? {};
    const { current } = status[source] ?? {};
    const [now, goal] = target?.averageValue
      ? [current?.averageValue, target.averageValue]
      : [percent(current?.averageUtilization), percent(target?.averageUtilization)];
    return `${name}: ${now ?? UNKNOWN}/${goal ?? '<auto>'}`;
  }
  return '<unknown type>';
}

function targets({ spec, status }: Autoscaler): string {
  const metrics = spec?.metrics?.map((metric, index) =>
    formatMetric(metric, status?.currentMetrics?.[index]),
  );
  return abridge(metrics ?? [], 2, ', ') || NONE;
}

function columns<T extends Autoscaler | AutoscalerV1>(
  readTargets: (autoscaler: T) => string,
): ColumnDefinition<T>[] {
  return [
    {
      title: 'Reference',
      read: ({ spec }) => `${spec?.scaleTargetRef?.kind}/${spec?.scaleTargetRef?.name}`,
    },
    { title: 'Targets', read: readTargets },
    { title: 'MinPods', type: 'number', read: ({ spec }) => spec?.minReplicas },
    { title: 'MaxPods', type: 'number', read: ({ spec }) => spec?.maxReplicas },
    { title: 'Replicas', type: 'number', read: ({ status }) => status?.currentReplicas ?? 0 },
    AGE,
  ];
}

function autoscalerHealth(autoscaler: WithConditions): Health {
  const failure =
    falseCondition(autoscaler, 'AbleToScale') ?? falseCondition(autoscaler, 'ScalingActive');
  if (failure?.reason === 'ScalingDisabled') return suspended(failure.reason);
  if (failure) return degraded(failure.reason || 'UnableToScale');
  if (!conditionOf(autoscaler, 'AbleToScale')) return progressing('SpecNotObserved');
  // The controller gives this reason only while its metrics ask for more than the maximum.
  const wantsMore = trueCondition(autoscaler, 'ScalingLimited')?.reason === 'TooManyReplicas';
  return wantsMore ? degraded('AtMaxReplicas') : healthy('ScalingActive');
}

export const autoscalers = defineKind<Autoscaler>({
  columns: columns(targets),
  health: autoscalerHealth,
});

export const autoscalersV1 = defineKind<AutoscalerV1>({
  columns: columns((autoscaler) => targets(metricsOfV1(autoscaler))),
  health: (autoscaler) => autoscalerHealth(conditionsOfV1(autoscaler)),
});
