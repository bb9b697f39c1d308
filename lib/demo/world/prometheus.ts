/** Stands in for a Prometheus in the demo. It recognises Fleetglass's fixed queries, and evaluates no PromQL. */

import { MINUTE, SECOND } from '@/lib/demo/time';
import { groupByKey } from '@/lib/kube/group-by';
import { listAt, textAt, valueAt, type KubeObject } from '@/lib/kube/object';
import type { Site } from './site';
import { resourceOf, type SimulatedUsage } from './usage';

/** The StatefulSet whose Service has a Prometheus's label. */
export const PROMETHEUS = { namespace: 'monitoring', name: 'metrics-store', port: 9090 };

const RESTARTS_EVERY = MINUTE / 2;
const MOST_STEPS = 1000;

type Curve = (at: number) => number | undefined;

function labelIn(query: string, label: string, operator = '='): string | undefined {
  const quoted = new RegExp(`[{,]${label}${operator}("(?:[^"\\\\]|\\\\.)*")`).exec(query)?.[1];
  return quoted && (JSON.parse(quoted) as string);
}

function podsOf({ cluster }: Site, query: string): KubeObject[] {
  const namespace = labelIn(query, 'namespace');
  const name = labelIn(query, 'pod');
  const node = labelIn(query, 'node');
  const pattern = new RegExp(`^(${labelIn(query, 'pod', '=~') ?? '.*'})$`);
  return cluster.list('pods').filter((pod) => {
    const { metadata } = pod;
    const isPlaced = node
      ? textAt(pod, 'spec', 'nodeName') === node
      : metadata.namespace === namespace;
    const isNamed = name ? metadata.name === name : pattern.test(metadata.name);
    return isPlaced && isNamed && textAt(pod, 'status', 'phase') === 'Running';
  });
}

function curveOf(
  site: Site,
  usage: SimulatedUsage,
  pod: KubeObject,
  query: string,
  stepMs: number,
): Curve {
  const amountsAt = usage.curveOf(pod);
  if (query.includes('restarts_total')) {
    const [status] = listAt(pod, 'status', 'containerStatuses');
    const beganAt = site.now() - Number(valueAt(status, 'restartCount')) * RESTARTS_EVERY;
    const countAt = (at: number): number => Math.floor(Math.max(at, beganAt) / RESTARTS_EVERY);
    return (at) => countAt(at) - countAt(at - stepMs);
  }
  if (query.includes('throttled_periods')) {
    const limit = resourceOf(pod, 'limits', 'cpu');
    return (at) => limit && Math.max(0, amountsAt(at).cpu / limit - 0.65) * 80;
  }
  const resource = query.includes('cpu_usage') ? 'cpu' : 'memory';
  return (at) => amountsAt(at)[resource];
}

function combine(query: string, values: number[]): number {
  if (query.startsWith('max(')) return Math.max(...values);
  const sum = values.reduce((total, value) => total + value, 0);
  return query.startsWith('sum') ? sum : sum / values.length;
}

/** The answer of `/api/v1/query_range`. */
export function answerRangeQuery(
  site: Site,
  usage: SimulatedUsage,
  parameters: URLSearchParams,
): object {
  const query = parameters.get('query') ?? '';
  const start = Number(parameters.get('start'));
  const step = Number(parameters.get('step'));
  const count = Math.min(MOST_STEPS, (Number(parameters.get('end')) - start) / step + 1);
  const times = Array.from({ length: count }, (_, place) => start + place * step);
  const isOfOnePod = query.includes('sum by (container)');
  // The check for other clusters finds none.
  const pods = query.startsWith('count(') ? [] : podsOf(site, query);
  const containerOf = (pod: KubeObject): string =>
    isOfOnePod ? textAt(listAt(pod, 'spec', 'containers')[0], 'name') : '';

  const result = [...groupByKey(pods, containerOf)].map(([container, group]) => {
    // The demo keeps no past pods, so in a sum the present ones stand in for them.
    const bornAt = isOfOnePod ? Date.parse(group[0]!.metadata.creationTimestamp!) : 0;
    const curves = group.map((pod) => curveOf(site, usage, pod, query, step * SECOND));
    const values = times.flatMap((time) => {
      const present = curves.flatMap((curve) => curve(time * SECOND) ?? []);
      const isKnown = present.length > 0 && time * SECOND >= bornAt;
      return isKnown ? [[time, `${combine(query, present)}`]] : [];
    });
    return { metric: container ? { container } : {}, values };
  });
  return { status: 'success', data: { resultType: 'matrix', result } };
}
