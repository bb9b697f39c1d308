import type { V1HorizontalPodAutoscaler, V2HorizontalPodAutoscaler } from '@kubernetes/client-node';
import type { Condition, WithConditions } from './conditions';
import type { Wire } from './define';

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
export function metricsOfV1(autoscaler: AutoscalerV1): Wire<V2HorizontalPodAutoscaler> {
  const targets = annotated<AnnotatedMetric>(autoscaler, 'metrics');
  const readings = annotated<AnnotatedMetric>(autoscaler, 'current-metrics');
  const targetAverageUtilization = autoscaler.spec?.targetCPUUtilizationPercentage;
  if (targetAverageUtilization !== undefined) {
    // Only the readings still tell where the CPU target stood among the others.
    const place = readings.findIndex(({ resource }) => resource?.name === 'cpu');
    const cpu = { type: 'Resource', resource: { name: 'cpu', targetAverageUtilization } };
    targets.splice(Math.max(place, 0), 0, cpu);
  }
  return {
    spec: { metrics: targets.map((metric) => upgrade(metric, 'target')) },
    status: { currentMetrics: readings.map((metric) => upgrade(metric, 'current')) },
  };
}

export function conditionsOfV1(autoscaler: AutoscalerV1): WithConditions {
  return { status: { conditions: annotated<Condition>(autoscaler, 'conditions') } };
}
