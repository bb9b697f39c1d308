import { useMemo } from 'react';
import { useFleet } from '@/components/data/use-stream';

/**
 * Returns a predicate that is false for clusters read from etcd, which have no writes, logs or
 * Secret values.
 */
export function useHasApiServer(): (cluster: string) => boolean {
  const items = useFleet()?.items;
  return useMemo(() => {
    const without = new Set(items?.filter(({ fromEtcd }) => fromEtcd).map(({ name }) => name));
    return (cluster) => !without.has(cluster);
  }, [items]);
}
