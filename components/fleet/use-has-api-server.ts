import { useMemo } from 'react';
import { useFleetValue } from '@/components/data/use-stream';

/**
 * Returns a predicate that is false for clusters read from etcd, which have no writes, logs or
 * Secret values.
 */
export function useHasApiServer(): (cluster: string) => boolean {
  const text = useFleetValue(({ items }) =>
    JSON.stringify(items.filter(({ fromEtcd }) => fromEtcd).map(({ name }) => name)),
  );
  return useMemo(() => {
    const without = new Set(JSON.parse(text ?? '[]') as string[]);
    return (cluster) => !without.has(cluster);
  }, [text]);
}
