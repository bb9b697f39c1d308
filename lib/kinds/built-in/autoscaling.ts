import type {
  V2HorizontalPodAutoscaler,
  V2MetricSpec,
  V2MetricStatus,
  V1HorizontalPodAutoscaler,
} from '@kubernetes/client-node';
import type { Health } from '@/lib/api/window';
import {
  conditionOf,
  falseCondition,
  trueCondition,
  type WithConditions,
  type Condition,
} from '@/lib/kinds/conditions';
import { AGE, type ColumnDefinition, defineKind, type Wire } from '@/lib/kinds/define';
import { degraded, healthy, progressing, suspended } from '@/lib/kinds/health';
import { abridge, NONE, UNKNOWN } from './format';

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

/** Version 1 has fields for a CPU target only, and keeps the rest as JSON in annotations. */
export type AutoscalerV1 = Wire<V1HorizontalPodAutoscaler>;

interface AnnotatedSource {
  name?: string;
  averageValue?: string;
  targetValue?: string;
  targetAverageValue?: string;
  targetAverageUtilization?: number;
  currentValue?: string;
  currentAverageValue?: string;
  currentAverageUtilization?: number;
}

const SOURCES = ['resource', 'containerResource', 'pods', 'object', 'external'] as const;

type AnnotatedMetric = { type: string } & { [Key in (typeof SOURCES)[number]]?: AnnotatedSource };

function annotated<Item>({ metadata }: AutoscalerV1, name: string): Item[] {
  return JSON.parse(metadata?.annotations?.[`autoscaling.alpha.kubernetes.io/${name}`] ?? '[]');
}

function upgrade(metric: AnnotatedMetric, side: 'target' | 'current') {
  const key = SOURCES.find((candidate) => metric[candidate]) ?? 'resource';
  const source = metric[key];
  const amounts = {
    value: source?.[`${side}Value`],
    averageValue: source?.[`${side}AverageValue`] ?? source?.averageValue,
    averageUtilization: source?.[`${side}AverageUtilization`],
  };
  return { type: metric.type, [key]: { name: source?.name, [side]: amounts } };
}

/** The targets and their readings, as version 2 has them. */
function metricsOfV1(autoscaler: AutoscalerV1): Wire<V2HorizontalPodAutoscaler> {
  const targets = annotated<AnnotatedMetric>(autoscaler, 'metrics');
  const readings = annotated<AnnotatedMetric>(autoscaler, 'current-metrics');
  const targetAverageUtilization = autoscaler.spec?.targetCPUUtilizationPercentage;
  if (targetAverageUtilization !== undefined) {
    // Only the current metrics still show the CPU target's position among the others.
    const place = readings.findIndex(({ resource }) => resource?.name === 'cpu');
    const cpu = { type: 'Resource', resource: { name: 'cpu', targetAverageUtilization } };
    targets.splice(Math.max(place, 0), 0, cpu);
  }
  return {
    spec: { metrics: targets.map((metric) => upgrade(metric, 'target')) },
    status: { currentMetrics: readings.map((metric) => upgrade(metric, 'current')) },
  };
}

function conditionsOfV1(autoscaler: AutoscalerV1): WithConditions {
  return { status: { conditions: annotated<Condition>(autoscaler, 'conditions') } };
}
