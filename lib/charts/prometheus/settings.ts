import { matchesGlob, parseGlob } from '@/lib/kube/glob';

/** As a URL, this means that a cluster has no charts and that no Service is looked for. */
export const OFF = 'off';

/** Only the admins of a cluster can usually create a Service in these. */
export const DEFAULT_PROMETHEUS_NAMESPACES = [
  'monitoring',
  'prometheus',
  'observability',
  'kube-system',
];

export interface PrometheusSettings {
  /** Without it, a Service is looked for. */
  url?: string;
  /** These two go to `url` alone. */
  tokenFile?: string;
  tenant?: string;
  /** The label that tells the clusters of a shared store apart, and this cluster's value. */
  clusterLabel?: string;
  clusterValue?: string;
  /** Where a Service is looked for, in order. */
  namespaces?: string[];
}

export type PrometheusRules = [glob: string, settings: PrometheusSettings][];

/** A later rule wins. One that names a URL does not inherit the token of another. */
export function settingsOf(rules: PrometheusRules, cluster: string): PrometheusSettings {
  const settings: PrometheusSettings = { clusterValue: cluster };
  for (const [glob, rule] of rules) {
    if (!matchesGlob(parseGlob(glob), cluster)) continue;
    if (rule.url !== undefined && rule.url !== settings.url) settings.tokenFile = undefined;
    const given = Object.entries(rule).filter(([, value]) => value !== undefined);
    Object.assign(settings, Object.fromEntries(given));
  }
  return settings;
}
