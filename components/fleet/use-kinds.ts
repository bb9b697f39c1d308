import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { gcTimeOf } from '@/components/data/cache-time';
import { getJson } from '@/components/data/http';
import { useFleet } from '@/components/data/use-stream';
import type { KindInfo, KindList } from '@/lib/api/features/fleet';

const NONE: KindInfo[] = [];

/** Every kind that any cluster serves, fetched again when discovery changes. */
export function useKinds(): KindInfo[] {
  const revision = useFleet()?.kindsRevision;
  const { data } = useQuery({
    queryKey: ['kinds', revision],
    queryFn: ({ signal }) => getJson<KindList>('/api/kinds', signal),
    enabled: revision !== undefined,
    placeholderData: keepPreviousData,
    staleTime: Infinity,
    gcTime: gcTimeOf(10_000),
  });
  return data?.items ?? NONE;
}
