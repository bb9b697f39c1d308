import { useMemo } from 'react';
import { useKinds } from '@/components/fleet/kinds';
import { useScope } from '@/components/fleet/use-scope';
import { metricsKindOf } from '@/lib/kube/metrics';
import { defaultsOf, type KindDefaults } from './kind-defaults';

/** A kind's defaults, which include CPU and memory where some cluster in scope serves metrics. */
export function useKindDefaults(kind: string): KindDefaults {
  const [{ cluster }] = useScope();
  const serving = useKinds().find(({ id }) => id === metricsKindOf(kind))?.clusters ?? [];
  const hasMetrics = serving.some((name) => cluster.length === 0 || cluster.includes(name));
  return useMemo(() => defaultsOf(kind, hasMetrics), [kind, hasMetrics]);
}
