import type { StoredSeries } from '@/e2e/support/servers/prometheus';

export const MIB = 2 ** 20;

export interface Container {
  namespace?: string;
  pod: string;
  container?: string;
  cores: number;
  mebibytes: number;
  /** From and until how many minutes ago it ran. By default it runs throughout. */
  ran?: [from: number, until: number];
  /** The share of its periods that are throttled, if it has a CPU limit. */
  throttled?: number;
  /** How many minutes ago it restarted. */
  restarted?: number[];
  labels?: Record<string, string>;
  /** Labels that only cAdvisor's series have. */
  scrape?: Record<string, string>;
}

/** Samples go on into the future, so that a slow test run still finds a present one. */
const THROUGHOUT = [70, -20] as const;

/** What cAdvisor and kube-state-metrics report of a container whose usage is steady. */
export function seriesOf(given: Container, now: number): StoredSeries[] {
  const { namespace = 'shop', pod, container = 'app', throttled, restarted = [] } = given;
  const [from, until] = given.ran ?? THROUGHOUT;
  const times = Array.from(
    { length: (from - until) * 2 + 1 },
    (_, at) => now - from * 60 + at * 30,
  );
  const labels = { namespace, pod, container, ...given.labels };
  const scraped = { ...labels, ...(given.scrape ?? { node: 'n1' }) };
  const series = (
    metric: string,
    own: object,
    valueAt: (time: number) => number,
  ): StoredSeries => ({
    metric,
    labels: own as StoredSeries['labels'],
    samples: times.map((time) => [time, valueAt(time)]),
  });
  const counter = (metric: string, perSecond: number) =>
    series(metric, scraped, (time) => (time - now + 7200) * perSecond);
  return [
    counter('container_cpu_usage_seconds_total', given.cores),
    series('container_memory_working_set_bytes', scraped, () => given.mebibytes * MIB),
    series(
      'kube_pod_container_status_restarts_total',
      { ...labels, job: `state-${given.scrape?.job}` },
      (time) => 7 + restarted.filter((ago) => time >= now - ago * 60).length,
    ),
    ...(throttled === undefined
      ? []
      : [
          counter('container_cpu_cfs_periods_total', 10),
          counter('container_cpu_cfs_throttled_periods_total', 10 * throttled),
        ]),
  ];
}
