import { useFleetValue } from '@/components/data/use-stream';

/** Returns a predicate that is true for the demo's clusters. */
export function useIsSimulated(): (cluster: string) => boolean {
  const text = useFleetValue(({ items }) =>
    JSON.stringify(items.filter(({ origin }) => origin === 'demo').map(({ name }) => name)),
  );
  return (cluster) => (JSON.parse(text ?? '[]') as string[]).includes(cluster);
}
