import type { PrometheusRules } from '@/lib/charts/prometheus/settings';
import type { Settings } from './settings/definitions';

/** The flags come first, as a rule for every cluster, so the config file's rules override them. */
export function prometheusRulesOf(settings: Settings): PrometheusRules {
  const fromFlags = {
    url: settings.prometheusUrl,
    clusterLabel: settings.prometheusClusterLabel,
    tenant: settings.prometheusTenant,
    tokenFile: settings.prometheusTokenFile,
    namespaces: settings.prometheusNamespace,
  };
  const fromFile: PrometheusRules = settings.clusters.map(([glob, rule]) => [
    glob,
    {
      url: rule?.['prometheus-url'] ?? undefined,
      clusterLabel: rule?.['prometheus-cluster-label'] ?? undefined,
      clusterValue: rule?.['prometheus-cluster-value'] ?? undefined,
      tenant: rule?.['prometheus-tenant'] ?? undefined,
      tokenFile: rule?.['prometheus-token-file'] ?? undefined,
      namespaces: rule?.['prometheus-namespace'] ?? undefined,
    },
  ]);
  return [['*', fromFlags], ...fromFile];
}
